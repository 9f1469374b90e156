"""What has happened in the run, latest last."""

from collections.abc import Sequence
from functools import lru_cache

from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from engine.conduct.view import FeedLine
from widgets import look
from widgets.lane_list import fleet_name

_LONGEST_NAME = 20
_ROWS_KEPT = 100


def feed_line(line: FeedLine) -> Content:
    who = Content.assemble(fleet_name(line.fleet, "bold", _LONGEST_NAME), " ") if line.fleet else ""
    return Content.assemble((look.clock(line.at), look.MUTED), " ", who, look.line(line.text))


class Feed(Widget):
    """As many of the latest lines as fit."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Events"
        self.border_subtitle = Content.assemble(("f", look.KEY), " in full")
        self._lines: Sequence[FeedLine] = ()
        self._drawn = lru_cache(_ROWS_KEPT)(self._draw)

    def show(self, lines: Sequence[FeedLine]) -> None:
        if lines[-1:] != self._lines[-1:]:
            self._lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        latest = self._lines[-self.size.height :]
        return self._drawn(latest[y] if y < len(latest) else None, self.size.width)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.cache_clear()

    def _draw(self, line: FeedLine | None, width: int) -> Strip:
        return look.strip(self, feed_line(line) if line else Content(), width)
