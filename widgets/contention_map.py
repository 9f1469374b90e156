"""Who collides on what, what follows from it, and the merge order."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from engine.plan.model import Collision, Contention, Plan
from engine.text import count
from widgets import look
from widgets.prose import Prose

_MOST_SHOWN = 40
_MOST_NAMED = 6
_NAME_WIDTH = 18
_CLASS_WIDTH = 10
_ROOM_FOR_SURFACE = 60
_STYLES = {
    Collision.REGION: look.WARN,
    Collision.SEQUENCE: look.WARN,
    Collision.GENERATED: "$text-secondary",
    Collision.FILING: look.ACTIVE,
}


class ContentionMap(VerticalScroll):
    """A column per fleet and a row per collision where there is room, else a list."""

    def __init__(self) -> None:
        super().__init__(classes="panel padded")
        self.border_title = "Contention"
        self._plan: Plan | None = None
        self._map = Prose()

    def compose(self) -> ComposeResult:
        yield self._map

    def show(self, plan: Plan) -> None:
        self._plan = plan
        self.border_subtitle = count(len(plan.contention), "collision")
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        if not (plan := self._plan):
            return
        shown = plan.contention[:_MOST_SHOWN]
        involved = {fleet for each in shown for fleet in each.fleets}
        names = {lane.fleet: _short(lane.fleet) for lane in plan.lanes if lane.fleet in involved}
        waves = {lane.fleet: lane.wave for lane in plan.lanes}
        roomy = self.screen.has_class("-tall")
        if not shown:
            lines = [Content.styled("✓ No two lanes collide.", look.GOOD)]
        elif roomy and _CLASS_WIDTH + sum(cell_len(name) + 2 for name in names.values()) < self.size.width:
            lines = _matrix(shown, names, waves, self.size.width - 1)
        else:
            lines = [describe(each, waves) for each in shown]
        if more := len(plan.contention) - len(shown):
            lines.append(Content.styled(f"and {more} more; enter on a fleet lists its own", look.MUTED))
        if plan.merge_order:
            lines += _merge_order(plan, listed=len(lines) + len(plan.merge_order) + 2 <= self.size.height)
        self._map.update(Content("\n").join(lines))


def describe(contention: Contention, waves: Mapping[str, int] | None = None) -> Content:
    """One collision in words; in fewer, given the lanes' `waves`."""
    fleets = [look.line(_short(fleet) if waves else fleet, "bold", 40) for fleet in contention.fleets[:_MOST_NAMED]]
    if more := len(contention.fleets) - len(fleets):
        fleets.append(Content(f"{more} more"))
    return Content.assemble(
        (f"● {contention.collision} ", _STYLES[contention.collision]),
        Content.styled(" × ", look.MUTED).join(fleets),
        "\n  " if waves else " on ",
        look.line(contention.surface, width=120),
        look.line(f" → {_outcome(contention, waves) if waves else contention.resolution}", look.MUTED, 200),
    )


def _outcome(contention: Contention, waves: Mapping[str, int]) -> str:
    if contention.collision in (Collision.REGION, Collision.SEQUENCE):
        return f"waves {', '.join(str(waves[fleet]) for fleet in contention.fleets)}"
    return contention.resolution


def _short(fleet: str) -> str:
    return look.line(fleet.removesuffix("-fleet"), width=_NAME_WIDTH).plain


def _matrix(
    contention: Sequence[Contention], names: dict[str, str], waves: Mapping[str, int], width: int
) -> list[Content]:
    heading = Content(" " * _CLASS_WIDTH) + Content("  ").join(Content.styled(name, "bold") for name in names.values())
    beside = heading.cell_length + _ROOM_FOR_SURFACE <= width
    lines = [heading]
    for each in contention:
        columns = [column for column, fleet in enumerate(names) if fleet in each.fleets]
        track = Content.styled(each.collision.ljust(_CLASS_WIDTH), _STYLES[each.collision])
        for column, name in enumerate(names.values()):
            left = (cell_len(name) - 1) // 2
            before = "─" if columns[0] < column <= columns[-1] else " "
            after = "─" if columns[0] <= column < columns[-1] else " "
            point = "●" if column in columns else before
            track += Content.styled(
                before * left + point + after * (cell_len(name) - left + 1), _STYLES[each.collision]
            )
        surface = look.line(each.surface, width=120)
        outcome = look.line(f"→ {_outcome(each, waves)}", look.MUTED, 200)
        words = Content.assemble(surface, " ", outcome)
        lines += [track + words] if beside else [track, words.pad_left(2)]
    return lines


def _merge_order(plan: Plan, *, listed: bool) -> list[Content]:
    steps = [
        Content.assemble(
            look.line(merge.fleet, width=40),
            *(look.line(f" ↻ {step.path}", _STYLES[Collision.GENERATED], 60) for step in merge.regenerate),
        )
        for merge in plan.merge_order
    ]
    if listed:
        legend = "  ↻ regenerate" * any(merge.regenerate for merge in plan.merge_order)
        numbered = (Content.assemble((f"{number:>2} ", look.MUTED), step) for number, step in enumerate(steps, 1))
        return [Content(), Content.assemble(("Merge order", "bold"), (legend, look.MUTED)), *numbered]
    return [Content.styled("▸ merge order ", look.GOOD) + Content.styled(" ▸ ", look.FAINT).join(steps)]
