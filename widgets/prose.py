"""Text that wraps, and draws only the rows in sight, so that its length costs next to nothing."""

from textual.content import Content
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from widgets import look
from widgets.wrapping import Row, wrap

_LONGEST_PREVIEW = 6000


class Prose(Widget):
    def __init__(self, content: Content | None = None) -> None:
        super().__init__()
        self.auto_links = False
        self._content = content or Content()
        self._wrapped: dict[int, list[Row]] = {}

    def update(self, content: Content) -> None:
        if not content.is_same(self._content):
            self._content, self._wrapped = content, {}
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render_line(self, y: int) -> Strip:
        rows = self._rows(width := self.size.width)
        start, end, indent = rows[y] if y < len(rows) else Row(0, 0)
        row = self._content[start:end].pad_left(indent)
        if self.text_selection and (span := self.text_selection.get_span(y)):
            row = row.stylize("reverse", span[0], None if span[1] < 0 else span[1])
        return look.strip(self, row, width).apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract("\n".join(row.of(self._content.plain) for row in self._rows(self.size.width))), "\n"

    def _rows(self, width: int) -> list[Row]:
        if width not in self._wrapped:
            self._wrapped[width] = wrap(self._content.plain, width)
        return self._wrapped[width]


class Preview(Prose):
    """It follows a cursor, so it takes only as much as it can lay out between two keys."""

    def update(self, content: Content) -> None:
        if len(content) > _LONGEST_PREVIEW:
            content = content[:_LONGEST_PREVIEW] + Content.styled("…\nenter shows all of it", look.MUTED)
        super().update(content)
