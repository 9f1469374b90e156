"""The wave DAG, for the plan and for the live run."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from engine.conduct.view import LaneView
from engine.config.model import Stage
from engine.plan.model import Plan, PlannedLane
from engine.text import count
from widgets import dag_layout, look
from widgets.dag_drawing import Drawing
from widgets.dag_layout import Layout

_WIDEST_BOX = 28
_NARROWEST_BOX = 5
_MOST_ABREAST = 8
_BOX = "on $panel"


class WaveDag(Widget):
    """Lanes by wave, with their edges. It folds to the height that it is given, and shortens labels to its width."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id, classes="panel padded")
        self.auto_links = False
        self.border_title = "Waves"
        self._plan: Plan | None = None
        self._layout = Layout(None, None, [], False)
        self._marks: dict[str, look.Mark] = {}
        self._live_wave: int | None = None
        self._moved: Collection[str] = ()
        self._pointed: str | None = None

    def show(self, plan: Plan, lanes: Sequence[LaneView] = (), *, moved: Collection[str] = ()) -> None:
        """`lanes` makes it live; `moved` are the fleets to highlight."""
        marks = {lane.fleet: look.lane_mark(lane) for lane in lanes}
        if (plan, marks, moved) == (self._plan, self._marks, self._moved):
            return
        self._plan, self._marks, self._moved = plan, marks, moved
        self._live_wave = max((lane.wave for lane in lanes if lane.started_at), default=None)
        height, self._layout = self._layout.height, dag_layout.whole(plan)
        totals = f"{count(len(plan.lanes), 'lane')} in {count(len({lane.wave for lane in plan.lanes}), 'wave')}"
        self.border_subtitle = look.dotted("┄ waits its turn" if self._layout.waiting else "", totals)
        self.refresh(layout=height != self._layout.height)

    def point_at(self, fleet: str | None) -> None:
        """Mark one lane, and keep it in sight when the DAG is folded."""
        if fleet != self._pointed:
            self._pointed = fleet
            self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """A plan gets a gap between its rows if there is room. A live run leaves that room to the lanes."""
        rows, limit = self._layout.height, self.styles.max_height
        room = (limit.resolve(container, viewport) if limit else container.height) - self.styles.gutter.height
        return 2 * rows if self.screen.has_class("-tall") and not self._marks and 2 * rows <= room else 1 + rows

    def render(self) -> Content:
        if not self._plan or not self._plan.lanes:
            return Content.styled("No lane is scheduled.", look.MUTED)
        width, height = self.size
        for drawing in self._drawings(height - 1):
            if drawing.width() <= width:
                break
        spaced = 2 * drawing.layout.height <= height
        return Content("\n").join(drawing.lines(width, partial(self._heading, self._plan), spaced=spaced))

    def _drawings(self, rows: int) -> Iterator[Drawing]:
        """From the fullest to the narrowest."""
        layout = self._layout
        if layout.height > rows:
            sweep_rows = max(rows - layout.has_spine, 1)
            for abreast in range(min(-(-(layout.height - layout.has_spine) // sweep_rows), _MOST_ABREAST), 0, -1):
                layout = dag_layout.folded(self._layout, rows, abreast, self._urgency)
                yield Drawing(layout, partial(self._box, brief=abreast > 1), _WIDEST_BOX)
        yield Drawing(layout, self._box, _WIDEST_BOX)
        for widest in range(_WIDEST_BOX, _NARROWEST_BOX - 1, -1):
            yield Drawing(layout, partial(self._box, brief=True), widest)

    def _urgency(self, lane: PlannedLane) -> int:
        style = self._marks[lane.fleet].style if lane.fleet in self._marks else ""
        reasons = (lane.fleet == self._pointed, lane.fleet in self._moved or look.WARN in style, style == look.ACTIVE)
        return next((len(reasons) - rank for rank, applies in enumerate(reasons) if applies), 0)

    def _box(self, lane: PlannedLane, widest: int, *, brief: bool = False) -> Content:
        """Its state, name and depth. The depth is the first to go."""
        mark = self._marks.get(lane.fleet)
        moved = lane.fleet in self._moved
        lead = Content.assemble(" ", mark.icon, " ") if mark else Content("*" if moved else " ")
        name = look.line(lane.fleet.removesuffix("-fleet") if brief else lane.fleet, mark.style if mark else "")
        depth = Content.styled(f" {'?' if lane.depth is None else lane.depth}", look.MUTED)
        room = widest - lead.cell_length - 1
        words = name + depth if name.cell_length + depth.cell_length <= room else look.fit(name, room)
        style = (
            "bold on $block-cursor-blurred-background"
            if lane.fleet == self._pointed
            else f"{look.MOVED} {_BOX}"
            if moved
            else _BOX
        )
        return Content.assemble(lead, words, " ").stylize_before(style)

    def _heading(self, plan: Plan, wave: int, room: int) -> Content:
        present = {lane.stage for lane in plan.lanes if lane.wave == wave}
        stages = [stage for stage in Stage if stage in present]
        live = wave == self._live_wave
        both, first = (f"{'▾' if live else ' '}{wave} {', '.join(named)}" for named in (stages, stages[:1]))
        return Content.styled(both if len(both) <= room else first, look.KEY if live else look.MUTED)
