"""A run over time: what each lane was doing, and how many slots were held."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from engine.report.model import Report, Span
from engine.text import duration
from widgets import look

_NAME_WIDTH = 20
_CLOSEST_TICKS = 9
_TICKS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400, 604800)
_ONE, _TWO, _NOTHING = ("▃", look.ACTIVE), ("▆", look.ACTIVE), (" ", "")
_IDLE = {"at-gate": ("◆", look.WARN), "parked": ("‖", look.WARN), "waiting": ("┄", look.MUTED)}
_HELD = ("▆", look.GOOD)
_UP = ("▁", look.FAINT)
_NAMED = {"1 slot": _ONE, "2 slots": _TWO, **{state.replace("-", " "): how for state, how in _IDLE.items()}}
LEGEND = Content("  ").join(Content.assemble(how, (f" {name}", look.MUTED)) for name, how in _NAMED.items())


class Timeline(Widget):
    """A column is a stretch of time. A slot held at any moment in it shows, so that short work is never lost."""

    ALLOW_SELECT = False

    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report
        self._lanes = [lane for lane in report.lanes if lane.timeline]
        self._length = max(report.ended_at - report.authorized_at, 1)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lanes) + self._report.budget.slots + 2 if self._lanes else 1

    def render(self) -> Content:
        if not self._lanes:
            return Content.styled("No lane ran.", look.MUTED)
        names = [Content.assemble(look.mark(lane.verdict).icon, " ", look.line(lane.fleet)) for lane in self._lanes]
        margin = min(max(*(name.cell_length for name in names), len("  slot 1")), _NAME_WIDTH) + 1
        width = max(self.size.width - margin, 1)
        rows = [
            (Content(), self._axis(width)),
            *self._pool(width),
            (Content(), Content()),
            *zip(names, (self._track(lane.timeline, width) for lane in self._lanes), strict=True),
        ]
        return Content("\n").join(
            Content.assemble(look.fit(name, margin - 1, pad=True), " ", row) for name, row in rows
        )

    def _columns(self, start: float, end: float, width: int) -> range:
        first, last = ((at - self._report.authorized_at) / self._length * width for at in (start, end))
        return range(max(0, min(int(first), width - 1)), min(max(round(last), int(first) + 1), width))

    def _axis(self, width: int) -> Content:
        step = next((each for each in _TICKS_S if each / self._length * width >= _CLOSEST_TICKS), _TICKS_S[-1])
        axis = ""
        for at in range(0, int(self._length), step):
            if len(longer := f"{axis.ljust(int(at / self._length * width))}╷{duration(at)}") <= width:
                axis = longer
        return Content.styled(axis, look.MUTED)

    def _track(self, spans: Sequence[Span], width: int) -> Content:
        cells = [_NOTHING] * width
        for span in sorted(spans, key=lambda span: (span.slots, span.state in _IDLE)):
            for column in self._columns(span.start, span.end, width):
                cells[column] = _TWO if span.slots > 1 else _ONE if span.slots else _IDLE.get(span.state, _UP)
        return _drawn(cells)

    def _pool(self, width: int) -> list[tuple[Content, Content]]:
        """A row per slot, filled wherever that many were held at one moment."""
        spans = [span for lane in self._lanes for span in lane.timeline if span.slots]
        changes = sorted(change for span in spans for change in ((span.start, span.slots), (span.end, -span.slots)))
        peaks, held = [0] * width, 0
        for (start, change), (end, _) in pairwise(changes):
            held += change
            for column in self._columns(start, end, width) if end > start else ():
                peaks[column] = max(peaks[column], held)
        return [
            (Content.styled(f"  slot {slot}", look.MUTED), _drawn([_HELD if peak >= slot else _UP for peak in peaks]))
            for slot in range(self._report.budget.slots, 0, -1)
        ]


def _drawn(cells: Sequence[tuple[str, str]]) -> Content:
    return Content.assemble(*((glyph * len(list(run)), style) for (glyph, style), run in groupby(cells)))
