"""As many lanes' panes as can be read at once, with the mirror that feeds them and the keys typed into one."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from engine.conduct.rules.state import LaneState
from engine.conduct.view import LaneView
from engine.hosts.tmux.command import OwnedPane
from engine.hosts.tmux.mirror import Frame, Mirror
from widgets.lane_keys import tmux_key
from widgets.lane_pane import LanePane

WAY_OUT = "ctrl+]"
_WAY_OUT_KEYS = ("ctrl+right_square_bracket", "f12")
_MOST_PANES = 12
_READABLE_WIDTH, _READABLE_HEIGHT = 66, 10


class LaneGrid(Widget):
    """Shows the page of lanes that holds the selected one. Only those are mirrored."""

    BLANK = True
    BINDINGS = [
        Binding(",".join(_WAY_OUT_KEYS), "stop_typing", "stop typing", key_display=WAY_OUT),
    ]

    class StoppedTyping(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.typing_into: OwnedPane | None = None
        self._panes = [LanePane() for _ in range(_MOST_PANES)]
        self._lanes: Sequence[LaneView] = ()
        self._selected: LaneView | None = None
        self._zoomed = False
        self._mirror: Mirror | None = None
        self._frames: dict[OwnedPane | None, Frame] = {}
        self._showing: dict[OwnedPane, LanePane] = {}

    def compose(self) -> ComposeResult:
        yield from self._panes

    def on_mount(self) -> None:
        self.set_interval(1, self.arrange_panes)

    def show(self, socket: str | None, lanes: Sequence[LaneView], selected: LaneView | None, *, zoomed: bool) -> None:
        if socket and not (self._mirror and self._mirror.socket == socket):
            self._mirror = Mirror(socket, self._on_frame)
            self.run_worker(self._mirror.run(), exclusive=True)
        self._lanes, self._selected, self._zoomed = lanes, selected, zoomed
        self.arrange_panes()

    def on_resize(self) -> None:
        self.arrange_panes()

    def on_lane_pane_resized(self) -> None:
        self.arrange_panes()

    def terminal_of(self, lane: LaneView) -> OwnedPane | None:
        return OwnedPane(self._mirror.socket, lane.pane, lane.pane_mark) if self._mirror and lane.pane else None

    def arrange_panes(self) -> None:
        page = self._page()
        frames, self._frames, self._showing = self._frames, {}, {}
        for pane in self._panes[len(page) :]:
            pane.display = False
        for pane, lane in zip(self._panes, page, strict=False):
            terminal = self.terminal_of(lane)
            pane.display = True
            spare = -len(page) % self.styles.grid_size_columns if lane is page[-1] else 0
            pane.styles.column_span = 1 + spare
            pane.show(lane, frames.get(terminal), selected=lane is self._selected, typing=bool(self.typing_into))
            if terminal in frames:
                self._frames[terminal] = frames[terminal]
            if terminal and pane.size and self.screen.is_current:
                self._showing[terminal] = pane
        if self._mirror:
            self._mirror.watch({terminal: pane.wanted for terminal, pane in self._showing.items()})

    def _page(self) -> Sequence[LaneView]:
        """Set the grid's shape, and give the lanes that go in it. Lanes yet to start take no room from the others."""
        if not self._selected:
            return ()
        alone = self._zoomed or self._selected.state is LaneState.PENDING
        lanes = [self._selected] if alone else [lane for lane in self._lanes if lane.state is not LaneState.PENDING]
        most_rows = max(1, self.size.height // _READABLE_HEIGHT)
        columns = max(1, min(self.size.width // _READABLE_WIDTH, -(-len(lanes) // min(most_rows, 2)), 3))
        page = min(most_rows, _MOST_PANES // columns) * columns
        self.styles.grid_size_columns = columns
        # The last page is a full one too, so that paging resizes no terminal.
        first = max(0, min(lanes.index(self._selected) // page * page, len(lanes) - page))
        return lanes[first : first + page]

    def _on_frame(self, terminal: OwnedPane, frame: Frame) -> None:
        self._frames[terminal] = frame
        self._showing[terminal].mirror(frame)

    def fit_terminals_again(self) -> None:
        """For after something else has sized them."""
        if self._mirror:
            self._mirror.watch({})
        self.arrange_panes()

    def start_typing(self, lane: LaneView) -> None:
        """Every key now goes to this lane's present terminal. If that closes, keys go nowhere until the way out."""
        self.typing_into, self.can_focus = self.terminal_of(lane), True
        self.screen.set_focus(self)

    def action_stop_typing(self) -> None:
        self.typing_into, self.can_focus = None, False
        self.post_message(self.StoppedTyping())

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return bool(self.typing_into)

    def on_key(self, event: events.Key) -> None:
        if not (self.typing_into and self._mirror):
            return
        event.stop().prevent_default()
        if event.key in _WAY_OUT_KEYS:
            self.action_stop_typing()
        elif event.character and event.is_printable and not event.key.startswith(("alt+", "ctrl+", "meta+")):
            self._say_if_lost(self._mirror.type(self.typing_into, event.character))
        elif key := tmux_key(event.key):
            self._say_if_lost(self._mirror.press(self.typing_into, key))

    def on_paste(self, event: events.Paste) -> None:
        if self.typing_into and self._mirror:
            event.stop()
            self._say_if_lost(self._mirror.paste(self.typing_into, event.text))

    def _say_if_lost(self, delivered: bool) -> None:
        if not delivered:
            self.app.bell()
