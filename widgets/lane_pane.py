"""One lane's terminal, or the end of its log once the terminal has closed."""

from functools import lru_cache

from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from engine.conduct.rules.state import LaneState
from engine.conduct.view import LaneView
from engine.hosts.tmux.mirror import Frame, Wanted
from engine.hosts.tmux.transcript import Transcript
from widgets import look
from widgets.lane_list import lane_title
from widgets.log_rows import LogRows
from widgets.terminal_text import PLAIN, captured_rows, coloured, row_spans

_FEWEST_COLUMNS, _FEWEST_ROWS = 40, 24
"""Programs lay out their dialogs for a terminal of some size. A lower pane shows the part where the text ends."""
_TITLE_MARGIN = 6
_VERDICT_ROWS = 3
_CURSOR = Style(reverse=True)

_row = lru_cache(maxsize=1024)(coloured)


class LanePane(Widget):
    ALLOW_SELECT = False

    class Resized(Message):
        pass

    class Picked(Message):
        """The mouse chose this lane, and perhaps one of the screen's actions for it."""

        def __init__(self, fleet: str, action: str | None) -> None:
            super().__init__()
            self.fleet, self.action = fleet, action

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.lane: LaneView | None = None
        self._frame: Frame | None = None
        self._strips: list[Strip] = []
        self._titles = (Content(), Content())
        self._drawn: object = None

    @property
    def wanted(self) -> Wanted:
        return Wanted(max(self.size.width, _FEWEST_COLUMNS), max(self.size.height, _FEWEST_ROWS))

    def show(self, lane: LaneView, frame: Frame | None, *, selected: bool, typing: bool) -> None:
        """Cheap when nothing has changed, so it can be called to keep the time current."""
        self.lane = lane
        self.set_class(selected, "-selected").set_class(bool(lane.needs_you), "-needs-you").set_class(typing, "-typing")
        room = self.size.width - _TITLE_MARGIN
        title = Content.assemble("▸ " if selected else "", lane_title(lane, room))
        subtitle = look.line(f"! {lane.needs_you}", f"bold {look.WARN}", room) if lane.needs_you else Content()
        if not (title.is_same(self._titles[0]) and subtitle.is_same(self._titles[1])):
            self._titles = self.border_title, self.border_subtitle = title, subtitle
        state = (lane, self.size, self.app.theme, typing, bool(frame) or Transcript(lane.log).size())
        if state != self._drawn or frame is not self._frame:
            self._drawn, self._frame = state, frame
            self._paint(self._terminal(frame) if frame else self._without_terminal(lane))

    def mirror(self, frame: Frame) -> None:
        self._frame = frame
        self._paint(self._terminal(frame))

    def _terminal(self, frame: Frame) -> list[Strip]:
        strips, style = [], PLAIN
        for line in captured_rows(frame.lines):
            strip, style = _row(line, style)
            strips.append(strip)
        last = next((y for y in reversed(range(len(strips))) if strips[y].text.strip()), 0)
        if frame.cursor and self.has_class("-typing") and frame.cursor[1] < len(strips):
            x, y = frame.cursor
            row = strips[y].extend_cell_length(x + 1, PLAIN)
            strips[y] = Strip.join([row.crop(0, x), row.crop(x, x + 1).apply_style(_CURSOR), row.crop(x + 1)])
            last = max(last, y)
        return strips[max(0, last + 1 - self.size.height) :]

    def _without_terminal(self, lane: LaneView) -> list[Strip]:
        width, height = self.size
        words, style = _in_place_of_a_terminal(lane)
        words = look.line(words, width=width * _VERDICT_ROWS - _TITLE_MARGIN).plain
        note = [look.strip(self, Content.styled(words[a:b], style), width) for a, b in row_spans(words, width)]
        log = LogRows(Transcript(lane.log), width)
        if lane.pane or not log.size or (room := height - len(note)) < 1:
            return note
        return [row.strip() for row in log.page(log.last_page(room), room).values()] + note

    def _paint(self, strips: list[Strip]) -> None:
        old, self._strips = self._strips, strips
        changed = [y for y in range(self.size.height) if old[y : y + 1] != strips[y : y + 1]]
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip.blank(0)
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        if self.lane:
            self.post_message(self.Picked(self.lane.fleet, "zoom" if event.chain > 1 else None))

    def on_mouse_scroll_up(self) -> None:
        if self.lane:
            self.post_message(self.Picked(self.lane.fleet, "log"))


def _in_place_of_a_terminal(lane: LaneView) -> tuple[str, str]:
    if lane.state is LaneState.PENDING:
        return f"It starts with wave {lane.wave}.", look.MUTED
    if lane.pane or lane.state is LaneState.STARTING:
        return "Waiting for its terminal…", look.MUTED
    mark = look.lane_mark(lane)
    return f"{mark.glyph} {mark.word}{f': {lane.reason}' if lane.reason else ''}", f"bold {mark.style}"
