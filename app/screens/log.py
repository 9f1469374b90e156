"""A lane's whole log."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input

from app.screens.base import RunScreen
from engine.conduct.view import LaneView, RunView
from widgets.key_order import in_order
from widgets.lane_list import lane_title
from widgets.log_view import LogView


class LogScreen(RunScreen):
    HELP = """
    Everything that the lane has printed, also after it has ended. A line that a program redrew appears once for each
    drawing. A search goes from here towards the start, and minds letter case only if you type a capital.
    """
    AUTO_FOCUS = ""
    BINDINGS = in_order(
        [
            Binding("slash", "search", "search", key_display="/", tooltip="Search the whole log"),
            Binding("escape", "back", "back", tooltip="Go back to the lanes"),
        ]
    )

    def __init__(self, lane: LaneView, *, searching: bool = False) -> None:
        super().__init__()
        self._fleet = lane.fleet
        self._log = LogView(lane.log)
        self._field = Input(placeholder="Search the whole log; enter finds, esc cancels", compact=True)
        self._field.display = searching

    def body(self) -> ComposeResult:
        yield self._log
        yield self._field

    def on_mount(self) -> None:
        self.set_focus(self._field if self._field.display else self._log)

    def show(self, view: RunView) -> None:
        for lane in view.lanes:
            if lane.fleet == self._fleet:
                self._log.border_title = lane_title(lane, self.app.size.width - 6)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.focused is not self._field if action == "search" else super().check_action(action, parameters)

    def action_search(self) -> None:
        self._field.display = True
        self.set_focus(self._field)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._close_field()
        self._log.search(event.value)

    def action_back(self) -> None:
        if self._field.display:
            self._close_field()
        else:
            self.dismiss()

    def _close_field(self) -> None:
        self.set_focus(self._log)
        self._field.display = False
