"""What needs the operator now, and the key that deals with it."""

from typing import NamedTuple

from textual.content import Content
from textual.widget import Widget

from engine.conduct.view import RunView
from engine.text import count
from widgets import look
from widgets.gate_draft import answerable
from widgets.lane_list import by_attention

_NAMES_SHOWN = 12


class Call(NamedTuple):
    """Something that waits for the operator."""

    causes: frozenset[object]
    """It is announced once for each."""
    words: str
    keys: dict[str, str]


def calls(view: RunView) -> list[Call]:
    """The most pressing first."""
    found = []
    gates = answerable(view)
    parked = [gate for gate in gates if gate.parked]
    if open_ := [gate for gate in gates if not gate.parked]:
        words = f"Round {open_[0].round} is open: {_names([gate.fleet for gate in open_])}"
        found.append(Call(frozenset(gate.id for gate in open_), words, {"g": f"answer {count(len(open_), 'gate')}"}))
    if view.last_call:
        words = f"Last call for parked lanes: {_names([gate.fleet for gate in parked])}"
        found.append(Call(frozenset([("last call",)]), words, {"g": "answer", "c": "go on without"}))
    at_gates = {gate.fleet for gate in gates}
    if lanes := [lane for lane in by_attention(view.lanes) if lane.needs_you and lane.fleet not in at_gates]:
        others = f" (and {count(len(lanes) - 1, 'more lane')})" * (len(lanes) > 1)
        words = f"{lanes[0].fleet} needs you{others}: {lanes[0].needs_you}"
        found.append(Call(frozenset(lane.fleet for lane in lanes), words, {"n": "go to it"}))
    if forks := [gate for gate in parked if gate.kind == "fork" and not view.last_call]:
        words = f"Parked at a fork: {_names([gate.fleet for gate in forks])}"
        found.append(Call(frozenset(gate.id for gate in forks), words, {"g": "answer"}))
    return found


def _calm(view: RunView) -> Call:
    if early := [gate.fleet for gate in view.gates if not gate.round and not gate.parked]:
        return Call(frozenset(), f"The round waits for the wave. At a gate: {_names(early)}", {"o": "open it now"})
    if parked := [gate.fleet for gate in view.gates]:
        return Call(frozenset(), f"Parked: {_names(parked)}", {"g": "answer"})
    quiet = "Stopping: the lanes at work are finishing." if view.stopping else "No lane needs you."
    halted = "No lane starts while the run is halted."
    return Call(frozenset(), halted if view.phase == "halted" and not view.stopping else quiet, {})


def _names(fleets: list[str]) -> str:
    return ", ".join(fleets[:_NAMES_SHOWN]) + "…" * (len(fleets) > _NAMES_SHOWN)


class Banner(Widget):
    """Always one line, so that nothing moves when it lights up."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._call = Call(frozenset(), "", {})

    def show(self, view: RunView, instead: Call | None = None) -> None:
        """`instead` tells of a mode that has taken the keys."""
        pressing = calls(view)
        call = pressing[0] if pressing else _calm(view)
        if instead:
            call = instead._replace(words=f"{instead.words}{f' · ! {call.words}' if pressing else ''}")
        self.set_class(bool(pressing), "-pressing").set_class(bool(instead), "-mode")
        if call != self._call:
            self._call = call
            self.refresh()

    def render(self) -> Content:
        pressing = self.has_class("-pressing") and not self.has_class("-mode")
        keys = Content.assemble(
            *(Content.assemble("  ", (f" {key} ", "bold reverse"), f" {does}") for key, does in self._call.keys.items())
        )
        words = look.line("! " * pressing + self._call.words, width=self.size.width - keys.cell_length)
        return words + keys

    def on_click(self) -> None:
        if not self.has_class("-mode") and (key := next(iter(self._call.keys), None)):
            self.app.simulate_key(key)
