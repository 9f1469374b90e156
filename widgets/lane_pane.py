"""One lane's terminal, or the end of its log once the terminal has closed."""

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
from engine.hosts.tmux.transcript import Transcript, uncoloured
from widgets import look
from widgets.lane_border import Border
from widgets.lane_list import lane_time, lane_title
from widgets.log_rows import LogRows
from widgets.terminal_text import captured_rows, coloured, row_spans, style_after

_FEWEST_COLUMNS, _FEWEST_ROWS = 40, 24
"""Programs lay out their dialogs for a terminal of some size. A lower pane shows the part where the text ends."""
_TITLE_MARGIN = 6
_VERDICT_ROWS = 3
_CURSOR = Style(reverse=True)


def _with_cursor(row: Strip, x: int) -> Strip:
    return Strip.join([row.crop(0, x), row.crop(x, x + 1).apply_style(_CURSOR), row.crop(x + 1)])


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
        self._border: Border | None = None
        self._lines: list[Strip] = []
        self._rows: dict[tuple[str, Style], tuple[Strip, Style]] = {}
        """The last frame's rows, by their text and first style, with the style that each leaves."""
        self._sides: object = None
        self.auto_links = False
        self._titled: object = None
        self._drawn: object = None

    @property
    def wanted(self) -> Wanted:
        return Wanted(max(self.size.width, _FEWEST_COLUMNS), max(self.size.height, _FEWEST_ROWS))

    def show(self, lane: LaneView, frame: Frame | None, *, selected: bool, typing: bool) -> None:
        """Cheap when nothing has changed, so it can be called to keep the time current."""
        self.lane, size = lane, self.size
        if (titled := (lane, size, selected, typing, lane_time(lane))) != self._titled:
            self._titled = titled
            self._start_afresh()
            self.update_classes({"-selected": selected, "-needs-you": bool(lane.needs_you), "-typing": typing})
            room = size.width - _TITLE_MARGIN
            self.border_title = Content.assemble("▸ " if selected else "", lane_title(lane, room))
            self.border_subtitle = lane.needs_you and look.line(f"! {lane.needs_you}", f"bold {look.WARN}", room)
        if (drawn := (lane, size, typing, bool(frame) or Transcript(lane.log).size())) != self._drawn:
            self._drawn, self._frame = drawn, frame
            self._paint()

    def mirror(self, frame: Frame) -> None:
        self._frame = frame
        self._paint()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._border = None
        self.refresh()

    def _terminal(self, frame: Frame, border: Border) -> list[Strip]:
        (width, height), rows = border.size, captured_rows(frame.lines)
        cursor = frame.cursor if self.has_class("-typing") else None
        last = next((y for y in reversed(range(len(rows))) if uncoloured(rows[y]).strip()), 0)
        last = max(last, cursor[1] if cursor else 0)
        first = max(0, last + 1 - height)
        strips, style = [], style_after("".join(rows[:first]))
        known = self._rows if border.sides == self._sides else {}
        self._rows, self._sides = {}, border.sides
        for y, line in enumerate(rows[first : first + height], first):
            if (key := (line, style)) not in known:
                row, style = coloured(line, style, border.base)
                known[key] = border.beside(row), style
            strip, style = self._rows[key] = known[key]
            strips.append(
                _with_cursor(strip, cursor[0] + 1) if cursor and cursor[1] == y and cursor[0] < width else strip
            )
        return strips

    def _without_terminal(self, lane: LaneView) -> list[Strip]:
        width, height = self.size
        awaited = not self._frame and bool(lane.pane or lane.state is LaneState.STARTING)
        words, style = ("Waiting for its terminal…", look.MUTED) if awaited else _in_place_of_a_terminal(lane)
        words = look.line(words, width=width * _VERDICT_ROWS - _TITLE_MARGIN).plain
        note = [look.strip(self, Content.styled(words[a:b], style), width) for a, b in row_spans(words, width)]
        log = LogRows(Transcript(lane.log), width)
        if awaited or not log.size or (room := height - len(note)) < 1:
            return note
        return [row.strip() for row in log.page(log.last_page(room), room).values()] + note

    def _draw(self, border: Border) -> list[Strip]:
        if self._frame and not self._frame.dead:
            return border.around(self._terminal(self._frame, border))
        rows = self._without_terminal(self.lane) if self.lane else []
        return border.around([border.beside(row.apply_style(border.base)) for row in rows])

    def _paint(self) -> None:
        if not self._border:  # all of it is about to be drawn
            return
        old, self._lines = self._lines, self._draw(self._border)
        if changed := [y for y, line in enumerate(self._lines) if line is not old[y] and line != old[y]]:
            # Whole lines, border and all, as those go out uncut. A region counts from inside the border.
            self.refresh(Region(-1, changed[0] - 1, self._border.size.width + 2, changed[-1] - changed[0] + 1))

    def render_line(self, y: int) -> Strip:
        return Strip([])

    def render_lines(self, crop: Region) -> list[Strip]:
        if not (size := self.size):
            return super().render_lines(crop)
        if not (self._border and self._border.size == size):
            self._border = Border(self)
            self._lines = self._draw(self._border)
        return [line.crop(crop.x, crop.right) for line in self._lines[crop.y : crop.bottom]]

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
    mark = look.lane_mark(lane)
    return f"{mark.glyph} {mark.word}{f': {lane.reason}' if lane.reason else ''}", f"bold {mark.style}"
