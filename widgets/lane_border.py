"""A pane's border, as Textual drew it, to put around rows that change many times a second.

Textual would rebuild each such row three times on its way through the styles, and revisit every pane's every row
for each frame.
"""

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Border:
    """It holds until the widget's size, styles or titles change. The widget has a border and no padding."""

    def __init__(self, widget: Widget) -> None:
        self.size = width, height = widget.size
        self.base = widget.rich_style
        self._filters, self._background = widget.get_line_filters(), widget.background_colors[1]
        self._top, self._empty = Widget.render_lines(widget, Region(0, 0, width + 2, 2))
        (self._bottom,) = Widget.render_lines(widget, Region(0, height + 1, width + 2, 1))
        self._left, *_, self._right = self._empty
        self.sides = (width, self.base, list(self._filters), self._background, self._left, self._right)
        """All that `beside` depends on, so its rows suit another border with equal sides."""

    def beside(self, row: Strip) -> Strip:
        """`row`, cut or padded to fit, between the two sides."""
        segments = Segment.adjust_line_length(list(row), self.size.width, self.base)
        for each in self._filters:
            segments = each.apply(segments, self._background)
        return Strip([self._left, *segments, self._right], self.size.width + 2)

    def around(self, rows: list[Strip]) -> list[Strip]:
        """The whole widget, from rows that `beside` made."""
        height = self.size.height
        return [self._top, *rows[:height], *[self._empty] * (height - len(rows)), self._bottom]
