"""The part of the monitor that selects a lane, and the keys that act on that lane."""

from textual.binding import Binding
from textual.timer import Timer

from app.screens import lane_actions
from app.screens.base import RunScreen
from app.screens.log import LogScreen
from engine.conduct.view import LaneView, RunView
from widgets.banner import Banner, Call
from widgets.key_order import in_order
from widgets.lane_grid import WAY_OUT, LaneGrid
from widgets.lane_list import LaneList, by_attention, has_ended
from widgets.lane_pane import LanePane

LINGER_S = 10.0
"""How long the selection stays on a lane that has ended under it, if the operator does nothing."""


class LaneScreen(RunScreen):
    """A subclass lays out `banner`, `lanes` and `grid`."""

    AUTO_FOCUS = "LaneList"
    BLANK = True  # its widgets cover it, and it would be drawn under them for every frame
    BINDINGS = in_order(
        [
            Binding("escape", "unzoom", "back", tooltip="Leave the zoom"),
            Binding("enter,z", "zoom", "zoom", tooltip="Give this lane's pane the whole screen, or go back"),
            Binding("i", "type", "type", tooltip=f"Type into this lane, until {WAY_OUT} or F12"),
            Binding("l", "log", "log", tooltip="Scroll back through this lane's whole log"),
            Binding("d", "diff", "diff", tooltip="See what this lane has changed, committed or not"),
            Binding("t", "attach", "tmux", tooltip=f"Attach to this lane in tmux, until {WAY_OUT} or F12"),
            Binding("m", "message", "message", tooltip="Send this lane a message"),
            Binding("e", "exec", "exec", tooltip="Run a command through this lane's host"),
            Binding("r", "replace", "replace", tooltip="Replace this lane's member"),
            Binding("x", "abandon", "abandon", tooltip="Abandon this lane; its work is kept"),
            Binding("slash", "log(True)", "search", key_display="/", tooltip="Search this lane's whole log"),
            Binding("n", "next_in_need", show=False, tooltip="Go to the next lane that needs you"),
            Binding("up,k", "move(-1)", show=False),
            Binding("down,j", "move(1)", show=False),
        ]
    )

    def __init__(self) -> None:
        super().__init__()
        self.banner, self.lanes, self.grid = Banner(), LaneList(), LaneGrid()
        self._selected: LaneView | None = None
        self._linger: Timer | None = None
        self._in_footer: dict[str, bool] = {}

    @property
    def _lane(self) -> LaneView:
        assert self.lanes.current
        return self.lanes.current

    def show(self, view: RunView) -> None:
        if by_attention(view.lanes) != self.lanes.items:
            self.lanes.show(view.lanes)
        self._show_selection()

    def on_table_highlighted(self) -> None:
        self._show_selection()

    def _show_selection(self) -> None:
        if not (view := self.view):
            return
        before, lane = self._selected, self.lanes.current
        self._selected = lane
        if not (before and lane and before.fleet == lane.fleet):
            self._stay()
        elif has_ended(lane) and not has_ended(before):
            self._linger = self.set_timer(LINGER_S, self._leave_ended_lane)
        self.grid.show(view.socket, self.lanes.items, lane, zoomed=self.has_class("-zoomed"))
        self.banner.show(view, self._typing_notice())
        if (applies := self._applies()) != self._in_footer:
            self._in_footer = applies
            self.refresh_bindings()

    def _typing_notice(self) -> Call | None:
        if not self.grid.typing_into:
            return None
        reachable = self.grid.typing_into == self.grid.terminal_of(self._lane)
        words = f"Typing into {self._lane.fleet}" if reachable else "Its terminal has closed; keys go nowhere"
        return Call(frozenset(), words, {WAY_OUT: "stop typing"})

    def _leave_ended_lane(self) -> None:
        """A console left alone goes on showing live work."""
        if self.is_active and not self.has_class("-zoomed") and has_ended(self._lane):
            self.lanes.go_to(0)

    def on_screen_suspend(self) -> None:
        self._stay()

    def _stay(self) -> None:
        if self._linger:
            self._linger.stop()

    def on_screen_resume(self) -> None:
        self._show_selection()

    def _applies(self) -> dict[str, bool]:
        lane = self.lanes.current
        running = lane and lane.member and not has_ended(lane)
        applies = {
            "unzoom": self.has_class("-zoomed"),
            "zoom": lane,
            **dict.fromkeys(("log", "diff"), lane and lane.started_at),
            **dict.fromkeys(("type", "attach"), lane and self.grid.terminal_of(lane)),
            **dict.fromkeys(("message", "exec", "replace"), running),
            "abandon": lane and (lane.needs_you or not has_ended(lane)),
            "next_in_need": any(lane.needs_you for lane in self.lanes.items[:1]),
        }
        return {action: bool(does) for action, does in applies.items()}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self._applies().get(action, True) and super().check_action(action, parameters)

    def action_move(self, rows: int) -> None:
        self.lanes.action_move(rows)
        self._show_selection()  # in the same frame as the list's cursor

    def action_next_in_need(self) -> None:
        """One at a gate is the last resort, as the gate round has a key of its own."""
        rows = [row for row, lane in enumerate(self.lanes.items) if lane.needs_you]
        at_gates = {gate.fleet for gate in self.view.gates} if self.view else set()
        rows = [row for row in rows if self.lanes.items[row].fleet not in at_gates] or rows
        self.lanes.go_to(next((row for row in rows if row > self.lanes.cursor), rows[0]))

    def _zoom(self, zoomed: bool) -> None:
        self.set_class(zoomed, "-zoomed")
        if not self.grid.typing_into:
            self.set_focus(None if zoomed else self.lanes)
        self._show_selection()

    def action_zoom(self) -> None:
        self._zoom(not self.has_class("-zoomed"))

    def action_unzoom(self) -> None:
        self._zoom(False)

    def on_table_clicked(self) -> None:
        self.action_zoom()

    async def on_lane_pane_picked(self, event: LanePane.Picked) -> None:
        if self.is_active and not self.grid.typing_into:
            self.lanes.go_to([lane.fleet for lane in self.lanes.items].index(event.fleet))
            if event.action:
                await self.run_action(event.action)

    def action_type(self) -> None:
        self.grid.start_typing(self._lane)
        self.add_class("-typing").set_class(self.has_class("-zoomed"), "-was-zoomed")
        self._zoom(True)

    def on_lane_grid_stopped_typing(self) -> None:
        self.remove_class("-typing")
        self._zoom(self.has_class("-was-zoomed"))
        self.app.call_later(self.console.follow_phase)

    def action_attach(self) -> None:
        if terminal := self.grid.terminal_of(self._lane):
            lane_actions.attach_to(self, terminal)
            self.grid.fit_terminals_again()

    async def action_log(self, searching: bool = False) -> None:
        await self.app.push_screen(LogScreen(self._lane, searching=searching))

    def action_diff(self) -> None:
        assert self.view
        lane_actions.show_diff(self, self.view, self._lane)

    def action_message(self) -> None:
        assert self.view
        lane_actions.send_message(self, self.view, self._lane)

    def action_exec(self) -> None:
        assert self.view
        lane_actions.exec_command(self, self.view, self._lane)

    def action_replace(self) -> None:
        lane_actions.replace(self, self._lane)

    def action_abandon(self) -> None:
        lane_actions.abandon(self, self._lane)
