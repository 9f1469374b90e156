"""A gate's own words, whole and unchanged."""

from rich.segment import Segment
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from engine.text import count, visible
from widgets import look
from widgets.wrapping import Row, wrap


class GateText(ScrollView, can_focus=True):
    """Wraps the text, draws only the rows in sight, and says how much is still below."""

    ALLOW_SELECT = False
    BINDINGS = [Binding("j", "scroll_down", show=False), Binding("k", "scroll_up", show=False)]

    def __init__(self) -> None:
        super().__init__(classes="panel padded")
        self._text = ""
        self._rows: list[Row] = []
        self._wrapped_to = 0

    def show(self, text: str) -> None:
        self._text, self._wrapped_to = visible(text).expandtabs(8).rstrip("\n"), 0
        self._wrap()
        self.scroll_home(animate=False, immediate=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        """Wrapping here puts the words in the first frame."""
        self._wrap_to(width)
        return len(self._rows)

    def on_resize(self) -> None:
        self._wrap()

    def _wrap_to(self, width: int) -> None:
        if width != self._wrapped_to and width:
            self._wrapped_to, self._rows = width, wrap(self._text, width)

    def _wrap(self) -> None:
        self._wrap_to(self.scrollable_content_region.width)
        self.virtual_size = Size(0, len(self._rows))
        self.refresh(layout=True)
        self._say_what_is_left()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._say_what_is_left()

    def _say_what_is_left(self) -> None:
        below = len(self._rows) - self.size.height - self.scroll_offset.y
        forward = (f"↓ {count(below, 'more line')} ", f"bold {look.WARN}"), ("f", look.KEY), " forward"
        self.border_subtitle = look.dotted(
            Content.assemble(*forward) if below > 0 else "end" if self.scroll_offset.y else "",
            Content.assemble(("b", look.KEY), " back") if self.scroll_offset.y else "",
        )

    def render_line(self, y: int) -> Strip:
        self._wrap_to(self.scrollable_content_region.width)
        row = self._rows[at].of(self._text) if (at := self.scroll_offset.y + y) < len(self._rows) else ""
        return Strip([Segment(row, self.rich_style)]).adjust_cell_length(self.size.width, self.rich_style)
