"""The budget: dials while planning, gauges while running."""

from typing import NamedTuple

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from engine.conduct.view import RunView
from engine.limits import MAX_SLOTS
from engine.plan.model import Plan
from engine.text import count, duration
from widgets import look

_GAP = "   "
_LONGEST_BAR = 30
_ROOM_FOR_MEANING = 60


def bar(fraction: float, width: int, style: str = look.ACTIVE) -> Content:
    """Thick for what is used, thin for the rest. Anything above nothing shows."""
    used = min(width, max(round(fraction * width), fraction > 0))
    return Content.assemble(("━" * used, style), ("─" * (width - used), look.FAINT))


def pips(filled: int, total: int) -> Content:
    return Content(" ").join(
        Content.styled("■", look.ACTIVE) if pip < filled else Content.styled("□", look.FAINT) for pip in range(total)
    )


class BudgetGauges(Widget):
    """Slots held, lanes ended and the wall clock: on one line, or on a line each if given the height."""

    ALLOW_SELECT = False

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._view: RunView | None = None
        self._shown = Content()

    def on_mount(self) -> None:
        self.set_interval(1, self._redraw)

    def show(self, view: RunView) -> None:
        self._view = view
        self._redraw()

    def _redraw(self) -> None:
        if self._gauges() != self._shown:
            self.refresh()

    def render(self) -> Content:
        self._shown = self._gauges()
        return self._shown

    def _gauges(self) -> Content:
        if not (view := self._view) or not view.plan:
            return Content()
        budget = view.plan.budget
        ended = sum(lane.ended_at is not None for lane in view.lanes)
        elapsed = max(look.now() - (view.authorized_at or look.now()), 0)
        late = elapsed > budget.wall_clock_s
        spent = look.running_time(elapsed)
        stacked = self.size.height >= 3
        width = max(3, min(self.size.width - 26 if stacked else (self.size.width - 64) // 2, _LONGEST_BAR))
        gauges = [
            ("slots", pips(view.slots_held, budget.slots), f"{view.slots_held}/{budget.slots}"),
            ("fleets", bar(ended / max(len(view.lanes), 1), width, look.GOOD), f"{ended}/{len(view.lanes)} ended"),
            (
                "wall clock" if stacked else "clock",
                bar(elapsed / budget.wall_clock_s, width, look.BAD if late else look.ACTIVE),
                f"{spent}/{duration(budget.wall_clock_s)}{' over' * late}",
            ),
        ]
        return Content("\n" if stacked else _GAP).join(
            Content.assemble((name.ljust(10 * stacked), look.MUTED), " ", gauge, " ", figures)
            for name, gauge, figures in gauges
        )


class _Dial(NamedTuple):
    name: str
    field: str
    keys: str
    value: str
    gauge: Content
    meaning: str


class BudgetDials(Widget):
    """The three figures that the operator tunes, each between its two keys. A click runs the screen's `tune`."""

    ALLOW_SELECT = False

    def __init__(self, *, classes: str) -> None:
        super().__init__(classes=classes)
        self.border_title = "Budget"
        self.auto_links = False
        self._dials: list[_Dial] = []
        self._moved: str | None = None
        self._fixed = ""

    def show(self, plan: Plan, moved: str | None = None) -> None:
        """`moved` is the budget's field to highlight."""
        budget, lanes = plan.budget, len(plan.lanes)
        self._moved = moved
        self._fixed = self.border_subtitle = f"{budget.per_fleet} per fleet · one pass"
        cap = bar(lanes / budget.max_fleets, 7, look.BAD if plan.over_cap else look.ACTIVE)
        clock = duration(budget.wall_clock_s)
        self._dials = [
            _Dial("slots", "slots", "-+", str(budget.slots), pips(budget.slots, MAX_SLOTS), "items worked on at once"),
            _Dial(
                "fleets", "max_fleets", "[]", str(budget.max_fleets), cap, f"the cap; {count(lanes, 'lane')} planned"
            ),
            _Dial("wall clock", "wall_clock_s", "<>", clock, Content(" " * 7), "no wave starts after it"),
        ]
        self.refresh()

    def render(self) -> Content:
        if self.size.height < len(self._dials):
            knobs = (Content.assemble((dial.name, look.MUTED), " ", self._knob(dial, 0)) for dial in self._dials)
            return Content(_GAP).join([*knobs, Content.styled(self._fixed, look.MUTED)])
        return Content("\n").join(
            Content(_GAP).join(
                [
                    Content(dial.name.ljust(10)),
                    self._knob(dial, 5),
                    dial.gauge,
                    look.line(dial.meaning * (self.size.width > _ROOM_FOR_MEANING), look.MUTED),
                ]
            )
            for dial in self._dials
        )

    def _knob(self, dial: _Dial, width: int) -> Content:
        less, more = (
            Content.styled(key, look.KEY).stylize(Style.from_meta({"@click": f"screen.tune({dial.field!r}, {step})"}))
            for key, step in zip(dial.keys, (-1, 1), strict=True)
        )
        style = look.MOVED if dial.field == self._moved else "bold"
        return Content.assemble(less, (f" {dial.value.center(width)} ", style), more)
