"""Select: each fleet fills in as its probe returns."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from app.screens.base import RunScreen
from engine.text import count, duration
from widgets import look
from widgets.table import Column, Table

if TYPE_CHECKING:
    from engine.conduct.view import RunView
    from engine.config.model import Fleet
    from engine.plan.model import Probe

_COLUMNS = [Column("Fleet", 28), Column("Stage"), Column("Probe"), Column("Time", right=True), Column("Queue", 30)]
_PROBING = look.mark("starting")._replace(word="probing")
_RETURNED = {
    "read": look.mark("passed")._replace(word="read"),
    "failed": look.mark("failed"),
    "missing": look.mark("unscheduled")._replace(word="missing"),
    "unprobed": look.mark("unchecked")._replace(word="not probed"),
}


class SelectScreen(RunScreen):
    HELP = """
    Each fleet is asked how deep its queue is. A probe runs in a throwaway worktree and changes nothing.
    The plan opens when the last probe returns. A probe that you skip leaves its fleet's depth unknown.
    """
    BINDINGS = [Binding("s", "skip", "skip probe", tooltip="Stop waiting for this fleet's probe")]

    def __init__(self) -> None:
        super().__init__()
        self._table: Table[Fleet] = Table(
            _COLUMNS, self._cells, lambda fleet: fleet.name, empty="Reading the repository…", classes="panel"
        )
        self._began = look.now()
        self._awaited: set[str] = set()
        self._took: dict[str, float] = {}

    def body(self) -> ComposeResult:
        self._table.border_title = "Probing the fleets"
        yield self._table

    def on_mount(self) -> None:
        self.set_interval(1, self._tick)

    def show(self, view: "RunView") -> None:
        self._began = min([self._began, *(line.at for line in view.feed[:1])])  # it may be older than this console
        selected = view.setup.choices.selected
        fleets = [fleet for fleet in view.setup.config.fleets if selected is None or fleet.name in selected]
        self._took |= dict.fromkeys(self._awaited & set(view.probes), look.now() - self._began)
        self._awaited = {fleet.name for fleet in fleets} - set(view.probes)
        self._table.border_subtitle = f"{len(fleets) - len(self._awaited)} of {len(fleets)} returned"
        self._table.show(fleets)

    def _tick(self) -> None:
        self._table.show(self._table.items)

    def _cells(self, fleet: "Fleet") -> list[Content]:
        probe = self.view.probes.get(fleet.name) if self.view else None
        took = self._took.get(fleet.name) if probe else look.now() - self._began
        return [
            look.line(fleet.name, "bold"),
            look.line(fleet.stage, look.MUTED),
            (_RETURNED[probe.status] if probe else _PROBING).label,
            look.line("" if took is None else duration(took), look.MUTED),
            _found(probe) if probe else look.line(fleet.description, look.FAINT),
        ]

    def on_table_highlighted(self) -> None:
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._awaited) if action == "skip" else super().check_action(action, parameters)

    def action_skip(self) -> None:
        """The probe under the cursor, or the only one left."""
        fleet = self._table.current
        name = next(iter(self._awaited)) if len(self._awaited) == 1 else fleet.name if fleet else ""
        if name in self._awaited:
            self.steer(lambda steering: steering.skip_probe(name))
        else:
            self.notify(f"{name} has returned. Move to a fleet that is still probing.")


def _found(probe: "Probe") -> Content:
    depth = "" if probe.depth is None else count(probe.depth, "item") if probe.depth else "empty"
    about = "; ".join([*probe.detail.strip().splitlines()[-1:], *probe.unavailable])
    first = probe.items[0].title if probe.items else ""
    return look.dotted(depth, look.line(about or first, look.MUTED))
