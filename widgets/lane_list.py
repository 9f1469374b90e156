"""The run's lanes, those that need the operator first, and the words that describe one."""

from collections.abc import Sequence

from textual.content import Content

from engine.conduct.rules.state import LaneState
from engine.conduct.view import LaneView
from widgets import look
from widgets.key_order import in_order
from widgets.table import Column, Table

_NARROWEST_NAME, _WIDEST_NAME = 12, 28
_AROUND_NAME = 4
_NARROWEST_STATUS = 8
_RANKS = {LaneState.WAITING: 1, LaneState.PARKED: 2, LaneState.DEAD: 3, LaneState.FINISHED: 3, LaneState.PENDING: 4}


def has_ended(lane: LaneView) -> bool:
    return lane.ended_at is not None or lane.state in (LaneState.FINISHED, LaneState.DEAD)


def by_attention(lanes: Sequence[LaneView]) -> list[LaneView]:
    """Those that need the operator, the running, the parked, the ended (latest wave first), then those to come."""
    return sorted(
        lanes,
        key=lambda lane: (not lane.needs_you, _RANKS.get(lane.state, 0), -lane.wave if has_ended(lane) else lane.wave),
    )


def _items(lane: LaneView) -> str:
    if lane.items_approved is None:
        return str(lane.items_done or "")
    return f"{lane.items_done}/{lane.items_approved}"


def lane_time(lane: LaneView) -> str:
    if lane.started_at is None:
        return ""
    seconds = max(0.0, (lane.ended_at or look.now()) - lane.started_at)
    return look.running_time(seconds)


def fleet_name(fleet: str, style: str, width: int) -> Content:
    """Cut in the middle if it is too long, as fleets that share a start are told apart by their ends."""
    name = look.line(fleet, style)
    if name.cell_length <= width:
        return name
    end = name[-(width // 4) :]
    return look.fit(name, width - end.cell_length) + end


def lane_title(lane: LaneView, width: int) -> Content:
    """Its name, state, slots, items done and time. The name gives way when `width` is short."""
    running = not has_ended(lane) and lane.state is not LaneState.PENDING
    facts = look.dotted(
        look.lane_mark(lane).label,
        f"{lane.slots}/{lane.concurrency} slots" if running else "",
        f"{items} done" if (items := _items(lane)) else "",
        lane_time(lane),
    )
    name = fleet_name(lane.fleet, "bold", max(width - facts.cell_length - 1, _NARROWEST_NAME))
    return Content.assemble(name, " ", facts.stylize_before("not bold"))


def _status(lane: LaneView, *, brief: bool) -> Content:
    mark, items = look.lane_mark(lane), _items(lane)
    word = Content.styled(f"wave {lane.wave}" if lane.state is LaneState.PENDING else mark.word, mark.style)
    if brief:
        return Content.styled(items, mark.style) if items and mark.word == LaneState.WORKING else word
    if lane.needs_you:
        return look.line(lane.needs_you, look.WARN)
    return look.dotted(word, Content.styled(items and f"{items} done", look.MUTED))


class LaneList(Table[LaneView]):
    """The cursor stays with its lane when the order changes."""

    BINDINGS = in_order(Table.BINDINGS)

    def __init__(self) -> None:
        columns = [Column("", rigid=True), Column("")]
        super().__init__(columns, self._row, lambda lane: lane.fleet, empty="No lanes.", classes="panel")
        self._name_width = _WIDEST_NAME

    def show(self, items: Sequence[LaneView]) -> None:
        longest = max((look.line(lane.fleet).cell_length for lane in items), default=0)
        self._name_width = min(longest, _WIDEST_NAME, max(self.size.width - _AROUND_NAME, _NARROWEST_NAME))
        super().show(by_attention(items))
        ended = sum(map(has_ended, items))
        self.border_title = "Lanes"
        self.border_subtitle = f"{ended} of {len(items)} ended"

    def on_resize(self) -> None:
        self.show(self.items)

    def _row(self, lane: LaneView) -> Sequence[Content]:
        name = fleet_name(lane.fleet, "bold" if lane.needs_you else "", self._name_width)
        fits = self.size.width - _AROUND_NAME - self._name_width >= _NARROWEST_STATUS
        status = _status(lane, brief=self.screen.has_class("-narrow")) if fits else Content()
        return Content.assemble(look.lane_mark(lane).icon, " ", name), status
