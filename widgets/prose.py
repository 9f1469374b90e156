"""Text that wraps with a hanging indent, so that a list stays a list in a narrow panel."""

import re

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from widgets import look

_LONGEST_PREVIEW = 6000
_LEAD = re.compile(r" {0,12}(?:[^\w\s] )?")
"""Indentation, and a bullet or a state's glyph."""


class Prose(Widget):
    def __init__(self, content: Content | None = None) -> None:
        super().__init__()
        self.auto_links = False
        self._content = content or Content()
        self._wrapped: dict[int, list[Content]] = {}

    def update(self, content: Content) -> None:
        if not content.is_same(self._content):
            self._content, self._wrapped = content, {}
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        if width not in self._wrapped:
            lines = self._content.split("\n", allow_blank=True)
            self._wrapped[width] = [part for line in lines for part in _hang(line, width)]
        return self._wrapped[width]


class Preview(Prose):
    """It follows a cursor, so it takes only as much as it can lay out between two keys."""

    def update(self, content: Content) -> None:
        if len(content) > _LONGEST_PREVIEW:
            content = content[:_LONGEST_PREVIEW] + Content.styled("…\nenter shows all of it", look.MUTED)
        super().update(content)


def _hang(line: Content, width: int) -> list[Content]:
    lead = _LEAD.match(line.plain)
    indent = lead.end() if lead else 0
    if line.cell_length <= width or width < indent + 2:
        return [line]
    parts = line[indent:].wrap(width - indent)
    return [part.pad_left(indent) if index else line[:indent] + part for index, part in enumerate(parts)]
