"""An answer in the making."""

from dataclasses import dataclass, field

from engine.conduct.view import GateView, RunView


@dataclass
class Draft:
    """It starts empty: nothing is ever preselected."""

    option: str | None = None
    items: set[str] = field(default_factory=set)
    text: str = ""
    sent: bool = False
    parked: bool = False
    """With `sent`, what the operator has said and the run may not show yet."""

    @property
    def begun(self) -> bool:
        return self.option is not None or bool(self.items or self.text)

    def choose(self, option: str) -> None:
        self.option = None if option == self.option else option

    def tick_all(self, gate: GateView) -> None:
        """Or none, if all are ticked."""
        every = {item.id for item in gate.items}
        self.items = set() if self.items == every else every

    def gaps(self, gate: GateView) -> list[str]:
        """What the gate offers and this leaves out, which a slip of the finger could explain."""
        gaps = {
            "No option is chosen.": gate.options and self.option is None,
            "No item is ticked.": gate.items and not self.items,
            "The answer is empty.": not (gate.options or gate.items or self.text.strip()),
        }
        return [gap for gap, applies in gaps.items() if applies]


def answerable(view: RunView) -> list[GateView]:
    """The open round's gates, then the parked ones, each in the lanes' order."""
    order = {lane.fleet: place for place, lane in enumerate(view.lanes)}
    shown = (gate for gate in view.gates if gate.round or gate.parked)
    return sorted(shown, key=lambda gate: (gate.parked, order[gate.fleet]))
