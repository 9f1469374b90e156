"""Where each lane of a plan goes: a column per wave, a row per path from the trust lane to the lander."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from engine.config.model import Stage
from engine.plan.model import Plan, PlannedLane

_OFF_SPINE = (Stage.SWEEP, Stage.MEASURE)


@dataclass
class Cell:
    """The lanes drawn at one place, and how many more of that wave it stands for."""

    lanes: list[PlannedLane] = field(default_factory=list)
    hidden: int = 0


Row = dict[int, Cell]
"""By wave."""


@dataclass(frozen=True)
class Layout:
    source: PlannedLane | None
    """Every row follows it."""
    sink: PlannedLane | None
    """It follows every row."""
    rows: list[Row]
    has_spine: bool
    """The first row's lanes feed each other. In any other row a lane only runs later."""
    waiting: frozenset[str] = frozenset()
    """The sweeps that wait for a lane that they collide with, in their own row or not."""

    @property
    def height(self) -> int:
        return max(len(self.rows), 1)


def whole(plan: Plan) -> Layout:
    """Every lane in a cell of its own. A deferred sweep continues the row of the partner that it waits for."""
    ends = {lane.stage: lane for lane in plan.lanes if lane.stage in (Stage.TRUST, Stage.LAND)}
    spine = {lane.wave: Cell([lane]) for lane in plan.lanes if lane.stage not in (*_OFF_SPINE, *ends)}
    rows: list[Row] = []
    ending_in: dict[str, Row] = {}
    for lane in (lane for lane in plan.lanes if lane.stage in _OFF_SPINE):
        waited_for = (name for name in lane.serialized_with if name in ending_in and max(ending_in[name]) < lane.wave)
        if partner := next(waited_for, None):
            row = ending_in.pop(partner)
        else:
            rows.append(row := {})
        row[lane.wave] = Cell([lane])
        ending_in[lane.fleet] = row
    rows = [spine, *rows] if spine else rows
    return Layout(ends.get(Stage.TRUST), ends.get(Stage.LAND), rows, bool(spine), _waiting(plan))


def _waiting(plan: Plan) -> frozenset[str]:
    waves = {lane.fleet: lane.wave for lane in plan.lanes}
    sweeps = (lane for lane in plan.lanes if lane.stage in _OFF_SPINE)
    return frozenset(lane.fleet for lane in sweeps if any(waves[name] < lane.wave for name in lane.serialized_with))


def folded(layout: Layout, height: int, abreast: int, urgency: Callable[[PlannedLane], int]) -> Layout:
    """`layout` in `height` rows with up to `abreast` lanes a cell. The least urgent of the rest become a count."""
    kept = layout.rows[: layout.has_spine]
    rows: list[Row] = [{} for _ in range(max(height - len(kept), 1))]
    waves: dict[int, list[PlannedLane]] = {}
    for row in sorted(layout.rows[len(kept) :], key=len, reverse=True):  # partners first, so that they stay in line
        for wave, cell in row.items():
            waves.setdefault(wave, []).extend(cell.lanes)
    awaited = {lane.fleet for row in layout.rows for wave in sorted(row)[:-1] for lane in row[wave].lanes}
    for wave, lanes in waves.items():
        shown = _most_urgent(lanes, len(rows) * abreast, urgency)
        for index, lane in enumerate(shown):
            rows[index % len(rows)].setdefault(wave, Cell()).lanes.append(lane)
        for cell in (row[wave] for row in rows if wave in row):
            cell.lanes.sort(key=lambda lane: lane.fleet in awaited)  # next to the edge to the lane that waits
        if hidden := len(lanes) - len(shown):
            rows[-1].setdefault(wave, Cell()).hidden = hidden
    return replace(layout, rows=[*kept, *filter(None, rows)])


def _most_urgent(lanes: Sequence[PlannedLane], places: int, urgency: Callable[[PlannedLane], int]) -> list[PlannedLane]:
    """In their own order, leaving a place for the count if they do not all fit."""
    if len(lanes) <= places:
        return list(lanes)
    chosen = {lane.fleet for lane in sorted(lanes, key=urgency, reverse=True)[: places - 1]}
    return [lane for lane in lanes if lane.fleet in chosen]
