"""A pager over a lane's whole log, which follows its end and searches it."""

import asyncio
import threading

from rich.filesize import decimal
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from engine.hosts.tmux.transcript import Transcript, search_pattern
from widgets import look
from widgets.log_rows import LogRows, Place

_GROWTH_CHECK_S = 0.25
_WHEEL_ROWS = 3
_GUTTER = 1
_MATCH = Style(reverse=True, bold=True)


class LogView(Widget, can_focus=True):
    """Opens at the end. Its subtitle says where it is, and how the search went."""

    ALLOW_SELECT = False
    BINDINGS = [
        Binding("n", "find(-1)", "older", tooltip="Go to the match before"),
        Binding("N", "find(1)", "newer", tooltip="Go to the match after"),
        Binding("home,g", "start", "start", key_display="g", tooltip="Go to the start of the log"),
        Binding("end,G", "follow", "follow", key_display="G", tooltip="Go to the end, and follow what is added"),
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup,b", "page(-1)", show=False),
        Binding("pagedown,f,space", "page(1)", show=False),
    ]

    def __init__(self, path: str) -> None:
        super().__init__(classes="panel")
        self._rows = LogRows(Transcript(path), 80)
        self._top: Place | None = None
        """None while following the end."""
        self._query = ""
        self._hit: Place | None = None
        self._outcome = Content()
        self._cancel = threading.Event()
        self._strips: list[Strip] = []

    def read(self, path: str) -> None:
        """Go to the end of another log."""
        self._rows = LogRows(Transcript(path), self._rows.width)
        self.action_follow()

    def on_mount(self) -> None:
        self.set_interval(_GROWTH_CHECK_S, self._reread)

    def on_unmount(self) -> None:
        self._cancel.set()

    def on_resize(self) -> None:
        self._reread()
        self._draw()

    def _reread(self) -> None:
        old, width = self._rows, self.size.width - _GUTTER
        if (old.size, old.width) != (old.log.size(), width):
            self._rows = LogRows(old.log, width)
            if width != old.width:
                self._hit = None
                if self._top:
                    block, row = self._top
                    self._top = Place(block, row * len(self._rows.of(block)) // len(old.of(block)))
            self._draw()

    def _shown_top(self) -> Place:
        return self._rows.moved(self._top, 0) if self._top else self._rows.last_page(self.size.height)

    def _go_to(self, top: Place) -> None:
        self._top = min(top, self._rows.last_page(self.size.height))
        self._draw()

    def action_move(self, rows: int) -> None:
        self._leave_the_search()
        self._go_to(self._rows.moved(self._shown_top(), rows))
        if rows > 0 and self._top == self._rows.last_page(self.size.height):
            self.action_follow()

    def action_page(self, pages: int) -> None:
        self.action_move(pages * max(self.size.height - 1, 1))

    def action_start(self) -> None:
        self._leave_the_search()
        self._go_to(Place(0, 0))

    def action_follow(self) -> None:
        self._leave_the_search()
        self._top = None
        self._draw()

    def _leave_the_search(self) -> None:
        """Once the operator moves, a search still under way must not take them elsewhere."""
        self._cancel.set()
        self.workers.cancel_node(self)
        self._hit, self._outcome = None, Content()

    def on_mouse_scroll_up(self, _: events.MouseScrollUp) -> None:
        self.action_move(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self, _: events.MouseScrollDown) -> None:
        self.action_move(_WHEEL_ROWS)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "find" or bool(self._query)

    def search(self, query: str) -> None:
        """Go to the last match up to the foot of the page, or round from the end. An empty query clears the search."""
        self._query, self._hit = query, None
        self.refresh_bindings()
        self.action_find(-1)

    def action_find(self, step: int) -> None:
        self._cancel.set()
        self._cancel = threading.Event()
        self._say("searching…" if self._query else "", look.MUTED)
        if self._query:
            self.run_worker(self._find(step, self._cancel), exclusive=True)

    async def _find(self, step: int, cancel: threading.Event) -> None:
        pattern, top = search_pattern(self._query), self._shown_top()
        edge = top if step > 0 else self._rows.moved(top, self.size.height - 1)
        block, row = self._hit or (edge.block, edge.row - step)
        hits = [hit for hit in self._rows.hits(block, pattern) if (hit.row - row) * step > 0]
        every = range(self._rows.last_block + 1)[::step]
        onward = every.index(block) + 1
        note = ""
        for blocks, how in ((every[onward:], ""), (every[:onward], f"round from the {'start' if step > 0 else 'end'}")):
            if (
                not hits
                and (found := await asyncio.to_thread(self._rows.log.find, self._query, blocks, cancel)) is not None
            ):
                hits, note = self._rows.hits(found, pattern), how
        if hits:
            self._hit = hits[::step][0]
            self._go_to(self._rows.moved(self._hit, -(self.size.height // 2)))
        self._say(*((note, look.MUTED) if hits else ("not found", look.WARN)))

    def _say(self, outcome: str, style: str) -> None:
        self._outcome = Content.styled(outcome, style)
        self._draw()

    def _draw(self) -> None:
        rows, top, width = self._rows, self._shown_top(), self.size.width
        pattern = search_pattern(self._query) if self._query else None
        marker, margin = look.strip(self, Content.styled("▸", look.KEY), _GUTTER), Strip.blank(_GUTTER)
        self._strips = [
            (marker if place == self._hit else margin) + row.strip(pattern, _MATCH)
            for place, row in rows.page(top, self.size.height).items()
        ]
        if not rows.size:
            self._strips = [look.strip(self, Content.styled(" It has printed nothing.", look.MUTED), width)]
        through = (top.block + top.row / len(rows.of(top.block))) / (rows.last_block + 1)
        where = f"{through:.0%}" if self._top else "following the end"
        query = look.line(f"/{self._query}", width=24) if self._query else ""
        self.border_subtitle = look.dotted(query, self._outcome, where, decimal(rows.size))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        strip = self._strips[y] if y < len(self._strips) else Strip.blank(0)
        return strip.adjust_cell_length(self.size.width).apply_style(self.rich_style)
