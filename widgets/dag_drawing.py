"""A layout as lines of text: labels in columns, and the edges between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest

from textual.content import Content

from engine.plan.model import PlannedLane
from widgets import look
from widgets.dag_layout import Cell, Layout, Row

NARROWEST_GUTTER = 2
_WIDEST_GUTTER = 50
_EDGE = "$foreground 45%"
_TURN = look.WARN
_STUB = "┄▸"
"""Before a lane that waits for one in another row."""


@dataclass(frozen=True)
class Drawing:
    """`label` makes a lane's box. It is asked for one of at most so many cells."""

    layout: Layout
    label: Callable[[PlannedLane, int], Content]
    widest: int

    def widths(self) -> dict[int, int]:
        """Each wave's column, in order."""
        return {wave: max(each.cell_length for each in column.values()) for wave, column in self._columns.items()}

    @cached_property
    def _columns(self) -> dict[int, dict[int, Content]]:
        """By wave and row, the boxes side by side, each under the one above."""
        labels: dict[int, dict[int, list[Content]]] = {}
        for index, row in enumerate(self._grid()):
            for wave, cell in row.items():
                labels.setdefault(wave, {})[index] = self._labels(cell)
        columns = {}
        for wave, rows in sorted(labels.items()):
            rooms = [
                max(box.cell_length for box in boxes) for boxes in zip_longest(*rows.values(), fillvalue=Content())
            ]
            columns[wave] = {
                index: Content(" ").join(
                    box.extend_right(room - box.cell_length) for box, room in zip(boxes, rooms, strict=False)
                )
                for index, boxes in rows.items()
            }
        return columns

    def width(self) -> int:
        """The least that it needs."""
        widths = self.widths()
        return sum(widths.values()) + NARROWEST_GUTTER * (len(widths) - 1)

    def lines(self, width: int, heading: Callable[[int, int], Content], *, spaced: bool) -> list[Content]:
        """`heading` makes a wave's title for a width."""
        widths = self.widths()
        gutter = (width - sum(widths.values())) // max(len(widths) - 1, 1)
        gutter = max(NARROWEST_GUTTER, min(gutter, _WIDEST_GUTTER))
        rooms = {wave: room + gutter for wave, room in widths.items()}
        lines = [
            Content.assemble(*(look.fit(heading(wave, room), room, pad=True) for wave, room in rooms.items())).rstrip()
        ]
        for index, row in enumerate(self._grid()):
            if index and spaced:
                lines.append(self._line(None, {}, widths, gutter))
            lines.append(self._line(index, row, widths, gutter))
        return [look.fit(line, width) for line in lines]

    def _grid(self) -> list[Row]:
        first, *rest = self.layout.rows or [{}]
        ends = {lane.wave: Cell([lane]) for lane in (self.layout.source, self.layout.sink) if lane}
        return [first | ends, *rest]

    def _labels(self, cell: Cell) -> list[Content]:
        boxes = [self.label(lane, self.widest) for lane in cell.lanes]
        if cell.hidden:
            boxes.append(Content.styled(f" +{cell.hidden} more ", look.MUTED))
        return boxes

    def _line(self, index: int | None, row: Row, widths: Mapping[int, int], gutter: int) -> Content:
        """A row, or with `index` None the gap between two, which only the two trunks cross."""
        source, sink = self.layout.source, self.layout.sink
        waves = list(widths)
        own = [wave for wave in row if not (source and wave == source.wave) and not (sink and wave == sink.wave)]
        start = source.wave if source else min(row, default=0)
        end = sink.wave if sink else max(row, default=0)
        turns = [range(first, then) for first, then in pairwise(sorted(own)) if _waits(row[then], row[first])]

        def edge(after: int) -> tuple[str, str]:
            if index is None or not start <= after < end:
                return " ", ""
            if any(after in turn for turn in turns):
                return "┄", _TURN
            feeds = source or sink or (index == 0 and self.layout.has_spine)
            return ("─", _EDGE) if feeds else (" ", "")  # folding puts strangers in one row

        parts = []
        for wave, following in zip(waves, [*waves[1:], None], strict=True):
            stroke, style = edge(wave)
            boxes = self._columns[wave][index] if index is not None and wave in row else Content()
            fans_out = source is not None and wave == source.wave
            fill = " " if fans_out and wave not in row else stroke
            parts += [boxes, Content.styled(fill * (widths[wave] - boxes.cell_length), style)]
            if following is not None:
                fans_in = sink is not None and following == sink.wave
                arrow = "▸" if following in row and stroke != " " else " " if fans_in else stroke
                before = (gutter - 1) // 2
                trunk = self._trunk(index, fans_out, fans_in) or stroke
                after = (" " if fans_in and index != 0 else stroke) * (gutter - 2 - before)
                gap = Content.styled(fill * before + trunk + after + arrow, style or _EDGE)
                apart = wave not in row or gutter > 2 * len(_STUB)  # or it would seem to join two strangers
                if apart and not fans_out and stroke != "┄" and self._waits_elsewhere(row.get(following)):
                    gap = gap[: -len(_STUB)] + Content.styled(_STUB, _TURN)
                parts.append(gap)
        return Content.assemble(*parts)

    def _waits_elsewhere(self, cell: Cell | None) -> bool:
        return cell is not None and any(lane.fleet in self.layout.waiting for lane in cell.lanes[:1])

    def _trunk(self, index: int | None, fans_out: bool, fans_in: bool) -> str:
        """Where a row meets the edges out of the trust lane, or those into the lander."""
        if self.layout.height == 1 or not (fans_out or fans_in):
            return ""
        if index is None:
            return "│"
        middle, last = "├╰" if fans_out else "┤╯"
        return "┬" if index == 0 else last if index == self.layout.height - 1 else middle


def _waits(later: Cell, earlier: Cell) -> bool:
    """Whether the two boxes that an edge would join are partners."""
    return bool(later.lanes and earlier.lanes and not earlier.hidden) and (
        earlier.lanes[-1].fleet in later.lanes[0].serialized_with
    )
