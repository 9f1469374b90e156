"""A layout as lines of text: labels in columns, and the edges between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from textual.content import Content

from engine.plan.model import PlannedLane
from widgets import look
from widgets.dag_layout import Cell, Layout, Row

NARROWEST_GUTTER = 2
_WIDEST_GUTTER = 16
_EDGE = "$foreground 45%"
_TURN = look.WARN


@dataclass(frozen=True)
class Drawing:
    """`label` makes a lane's box. It is asked for one of at most so many cells."""

    layout: Layout
    label: Callable[[PlannedLane, int], Content]
    widest: int

    def widths(self) -> dict[int, int]:
        """Each wave's column, in order."""
        widths: dict[int, int] = {}
        for row in self._grid():
            for wave, cell in row.items():
                widths[wave] = max(widths.get(wave, 0), self._boxes(cell).cell_length)
        return dict(sorted(widths.items()))

    def width(self) -> int:
        """The least that it needs."""
        widths = self.widths()
        return sum(widths.values()) + NARROWEST_GUTTER * (len(widths) - 1)

    def lines(self, width: int, headings: Mapping[int, Content], *, spaced: bool) -> list[Content]:
        widths = self.widths()
        gutter = (width - sum(widths.values())) // max(len(widths) - 1, 1)
        gutter = max(NARROWEST_GUTTER, min(gutter, _WIDEST_GUTTER))
        rooms = {wave: room + gutter for wave, room in widths.items()}
        lines = [Content.assemble(*(look.fit(headings[wave], room, pad=True) for wave, room in rooms.items())).rstrip()]
        for index, row in enumerate(self._grid()):
            if index and spaced:
                lines.append(self._line(None, {}, widths, gutter))
            lines.append(self._line(index, row, widths, gutter))
        return [look.fit(line, width) for line in lines]

    def _grid(self) -> list[Row]:
        first, *rest = self.layout.rows or [{}]
        ends = {lane.wave: Cell([lane]) for lane in (self.layout.source, self.layout.sink) if lane}
        return [first | ends, *rest]

    def _boxes(self, cell: Cell) -> Content:
        boxes = [self.label(lane, self.widest) for lane in cell.lanes]
        if cell.hidden:
            boxes.append(Content.styled(f" +{cell.hidden} more ", look.MUTED))
        return Content(" ").join(boxes)

    def _line(self, index: int | None, row: Row, widths: Mapping[int, int], gutter: int) -> Content:
        """A row, or with `index` None the gap between two, which only the two trunks cross."""
        source, sink = self.layout.source, self.layout.sink
        waves = list(widths)
        own = [wave for wave in row if not (source and wave == source.wave) and not (sink and wave == sink.wave)]
        start = source.wave if source else min(row, default=0)
        end = sink.wave if sink else max(row, default=0)
        feeds = index == 0 and self.layout.has_spine

        def edge(after: int) -> tuple[str, str]:
            if index is None or not start <= after < end:
                return " ", ""
            return ("┄", _TURN) if own and min(own) <= after < max(own) and not feeds else ("─", _EDGE)

        parts = []
        for wave, following in zip(waves, [*waves[1:], None], strict=True):
            stroke, style = edge(wave)
            boxes = self._boxes(row[wave]) if wave in row else Content()
            fans_out = source is not None and wave == source.wave
            fill = " " if fans_out and wave not in row else stroke
            parts += [boxes, Content.styled(fill * (widths[wave] - boxes.cell_length), style)]
            if following is not None:
                fans_in = sink is not None and following == sink.wave
                arrow = "▸" if following in row and stroke != " " else " " if fans_in else stroke
                before = (gutter - 1) // 2
                trunk = self._trunk(index, fans_out, fans_in) or stroke
                after = (" " if fans_in and index != 0 else stroke) * (gutter - 2 - before)
                parts.append(Content.styled(fill * before + trunk + after + arrow, style or _EDGE))
        return Content.assemble(*parts)

    def _trunk(self, index: int | None, fans_out: bool, fans_in: bool) -> str:
        """Where a row meets the edges out of the trust lane, or those into the lander."""
        if self.layout.height == 1 or not (fans_out or fans_in):
            return ""
        if index is None:
            return "│"
        middle, last = "├╰" if fans_out else "┤╯"
        return "┬" if index == 0 else last if index == self.layout.height - 1 else middle
