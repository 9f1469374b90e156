"""A table that draws only the rows in sight, so that its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from widgets import look

T = TypeVar("T")

_GAP = 2
_NARROWEST = 8
_ROWS_MEASURED = 200


class Column(NamedTuple):
    title: str
    most: int = 40
    """The widest that it gets. The last column takes what is left; with 0, it shows only if that is enough."""
    right: bool = False
    rigid: bool = False
    """It never gives way to the others."""


class Table(ScrollView, Generic[T], can_focus=True):
    """Items under a cursor. `cells` turns one into a row; the cursor stays with an item's `key` across `show`."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"table--cursor"}
    BINDINGS = [
        Binding("up,k", "move(-1)", "up", show=False),
        Binding("down,j", "move(1)", "down", show=False),
        Binding("pageup", "page(-1)", "page up", show=False),
        Binding("pagedown", "page(1)", "page down", show=False),
        Binding("home", "jump(0)", "first row", show=False),
        Binding("end", "jump(-1)", "last row", show=False),
    ]

    class Highlighted(Message):
        """The row under the cursor may have changed."""

    class Clicked(Message):
        """A row was double-clicked."""

        def __init__(self, table: object) -> None:
            super().__init__()
            self.table = table

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[T], Sequence[Content]],
        key: Callable[[T], Hashable],
        *,
        empty: str = "",
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.auto_links = False
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.empty = empty
        self._columns, self._cells, self._key = columns, cells, key
        self._header = int(any(column.title for column in columns))
        self._natural: list[int] | None = None

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(self, items: Sequence[T]) -> None:
        held = None if (current := self.current) is None else self._key(current)
        resized, self.items = len(items) != len(self.items), items
        self._natural = None
        self.virtual_size = Size(0, len(items) + self._header if items else 1)
        rows = (row for row, item in enumerate(items) if held is None or self._key(item) == held)
        self.go_to(next(rows, self.cursor))
        self.refresh(layout=resized)

    def go_to(self, row: int) -> None:
        before, self.cursor = self.cursor, max(0, min(row, len(self.items) - 1))
        if self.size:
            self.scroll_to_region(Region(0, self.cursor, 1, 1 + self._header), animate=False, immediate=True)
        for each in {before, self.cursor}:
            self.refresh_line(each + self._header)
        self.post_message(self.Highlighted())

    def action_move(self, rows: int) -> None:
        self.go_to(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.go_to(self.cursor + pages * (self.size.height - self._header))

    def action_jump(self, row: int) -> None:
        self.go_to(row % max(len(self.items), 1))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y >= self._header and (row := self._row_at(offset.y)) < len(self.items):
            if row == self.cursor and event.chain > 1:
                self.post_message(self.Clicked(self))
            self.go_to(row)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.items:
            words = self.empty if y == (self.size.height - 1) // 2 else ""
            return look.strip(self, look.line(words.center(width), look.MUTED), width)
        if y < self._header:
            titles = [Content.styled(column.title, f"bold {look.MUTED}") for column in self._columns]
            return look.strip(self, Content(" ") + self._aligned(titles, width), width)
        if (row := self._row_at(y)) >= len(self.items):
            return Strip.blank(width, self.rich_style)
        content = self._aligned(self._cells(self.items[row]), width)
        if row != self.cursor or not self.can_focus:
            return look.strip(self, Content(" ") + content, width)
        marked = look.fit(Content.styled("▌", look.ACTIVE if self.has_focus else look.FAINT) + content, width, pad=True)
        return look.strip(self, marked.stylize_before(self.get_visual_style("table--cursor")), width)

    def _row_at(self, y: int) -> int:
        return self.scroll_offset.y + y - self._header

    def _aligned(self, cells: Sequence[Content], width: int) -> Content:
        return Content(" " * _GAP).join(
            look.fit(cell.pad_left(max(room - cell.cell_length, 0)) if column.right else cell, room, pad=True)
            for column, cell, room in zip(self._columns, cells, self._widths(width - 1), strict=True)
            if room
        )

    def _widths(self, width: int) -> list[int]:
        """Each column as wide as its cells; when that is too much, the widest give way."""
        if self._natural is None:
            measured = [*self.items[:_ROWS_MEASURED], *self.items[_ROWS_MEASURED:][-1:]]
            self._natural = [
                min(column.most, max(len(column.title), *(cell.cell_length for cell in cells)))
                for column, cells in zip(self._columns, zip(*map(self._cells, measured), strict=True), strict=True)
            ]
        widths = list(self._natural)
        spare = width - sum(widths) - _GAP * (sum(map(bool, widths)) - 1)
        yielding = [index for index, column in enumerate(self._columns) if not column.rigid]
        while spare < 0 and widths[widest := max(yielding, key=widths.__getitem__)] > _NARROWEST:
            widths[widest] -= 1
            spare += 1
        widths[-1] += max(spare, 0) if widths[-1] else (spare - _GAP) * (spare > 2 * _NARROWEST)
        return widths
