"""The gates of a round, on one line."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from engine.conduct.view import GateView
from widgets import look
from widgets.gate_draft import Draft
from widgets.lane_list import fleet_name

_LONGEST_NAME = 22
_ROOM_FOR_MORE = 12


class GateTabs(Widget):
    """The gate in hand is bracketed. Those that do not fit are counted at either end."""

    ALLOW_SELECT = False

    class Picked(Message):
        def __init__(self, gate_id: int) -> None:
            super().__init__()
            self.gate_id = gate_id

    def __init__(self) -> None:
        super().__init__()
        self._heading = Content("Opening the round…")
        self._tabs: list[tuple[int, Content]] = []
        self._current = 0
        self._gates_by_cell: list[int | None] = []

    def show(self, gates: Sequence[GateView], current: GateView | None, drafts: Mapping[int, Draft]) -> None:
        self._current = gates.index(current) if current else 0
        self._tabs = [(gate.id, _tab(gate, drafts[gate.id], gate is current)) for gate in gates]
        rounds = [gate.round for gate in gates if not gate.parked]
        name = f"Round {rounds[0]}" if rounds else "Parked" if gates else "No gate awaits an answer."
        self._heading = Content.assemble(
            (name, "bold"), (f" {self._current + 1}/{len(gates)} " * bool(gates), look.MUTED)
        )
        self.refresh()

    def render(self) -> Content:
        room = self.size.width - self._heading.cell_length - _ROOM_FOR_MORE
        first = used = 0
        end = len(self._tabs)
        for index, (_, tab) in enumerate(self._tabs):
            if (used := used + tab.cell_length) > room:
                if index > self._current:
                    end = index
                    break
                first, used = index, tab.cell_length
        parts: list[tuple[int | None, Content]] = [(None, self._heading)]
        parts += [(self._tabs[first - 1][0], Content.styled(f"‹{first} ", look.MUTED))] if first else []
        parts += self._tabs[first:end]
        parts += [(gate, Content.styled(f" {len(self._tabs) - end}›", look.MUTED)) for gate, _ in self._tabs[end:][:1]]
        self._gates_by_cell = [gate for gate, part in parts for _ in range(part.cell_length)]
        return Content.assemble(*(part for _, part in parts))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x < len(self._gates_by_cell) and (gate := self._gates_by_cell[offset.x]):
            self.post_message(self.Picked(gate))


def _tab(gate: GateView, draft: Draft, current: bool) -> Content:
    mark = look.mark("parked" if gate.parked or draft.parked else "at-gate")
    words = Content.assemble(mark.icon, " ", fleet_name(gate.fleet, "", _LONGEST_NAME), "*" * draft.begun)
    if current:
        return Content.assemble("[", words, "]").stylize_before("bold on $primary 25%")
    return Content.assemble(" ", words, " ")
