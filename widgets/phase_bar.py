"""The top line: which repository, and how far the run has come."""

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from widgets import look

if TYPE_CHECKING:
    from engine.conduct.view import RunView

_STEPS = ("select", "confirm", "dispatch", "verify", "report")


def step_of(view: "RunView") -> str:
    """Lanes are verified as they end, so the run is at `verify` only when nothing else is left."""
    if view.phase == "done":
        return "report" if view.has_report else "confirm" if view.probes else "select"
    if view.phase in ("dispatch", "halted"):
        return "verify" if view.lanes and all(lane.ended_at for lane in view.lanes) else "dispatch"
    return str(view.phase)


class PhaseBar(Widget):
    """The repository, its base, the run's number and the five phases."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._place: list[Content] = []
        self._step = "select"
        self._word = ""

    def show(self, view: "RunView") -> None:
        setup = view.setup
        place = [
            look.dotted(look.line(setup.name, "bold"), look.line("dry run" * setup.dry_run, look.WARN)),
            look.line(f"{setup.base_branch}@{setup.base[:7]}", look.MUTED),
            look.line(f"run {view.run}", look.MUTED),
        ]
        word = "halted" if view.phase == "halted" else "stopping" if view.stopping and view.phase != "done" else ""
        if (shown := (place, step_of(view), word)) != (self._place, self._step, self._word):
            self._place, self._step, self._word = shown
            self.refresh()

    def render(self) -> Content:
        width = self.size.width
        place = look.dotted(*self._place)
        steps = self._steps(brief=False)
        if look.dotted(*self._place[:2]).cell_length + steps.cell_length >= width:
            steps = self._steps(brief=True)
        room = width - steps.cell_length - 1
        branded = Content.assemble(("Fleet Command  ", look.KEY), place)
        left = next((left for left in (branded, place) if left.cell_length <= room), look.dotted(*self._place[:2]))
        return Content.assemble(look.fit(left, room, pad=True), " ", steps)

    def _steps(self, *, brief: bool) -> Content:
        at = _STEPS.index(self._step)
        colour = "$error" if self._word else "$primary"
        current = Content.styled(f" {(self._word or self._step).upper()} ", f"bold $background on {colour}")
        steps = [
            current if index == at else Content.styled("•" if brief else step, look.MUTED if index < at else look.FAINT)
            for index, step in enumerate(_STEPS)
        ]
        return Content.styled(" " if brief else " ▸ ", look.FAINT).join(steps)
