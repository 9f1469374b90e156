"""What the screens share: the frame around them, and the keys that apply to the whole run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Static

from engine.errors import UserError
from widgets import look
from widgets.key_bar import KeyBar
from widgets.notices import Notices, conductor_is_dead
from widgets.phase_bar import PhaseBar

if TYPE_CHECKING:
    from app.console import Console
    from engine.conduct.steering import Steering
    from engine.conduct.view import RunView


def console_of(widget: Widget) -> "Console":
    return cast("Console", widget.app)


class ConsoleScreen(Screen[None]):
    """A full screen. `HELP` opens its help, above its keys."""

    @property
    def console(self) -> "Console":
        return console_of(self)

    def body(self) -> ComposeResult:
        """The widgets between the top line and the footer."""
        raise NotImplementedError


class SideScreen(ConsoleScreen):
    """A screen that the operator opens, and leaves with escape."""

    BINDINGS = [Binding("escape", "app.pop_screen", "back", tooltip="Go back")]

    def __init__(self, title: str, subject: str = "") -> None:
        super().__init__()
        self._heading = Content.assemble(look.line(title, look.KEY), "  ", look.line(subject))

    def compose(self) -> ComposeResult:
        yield Static(self._heading, classes="title-bar")
        yield from self.body()
        yield KeyBar()


class RunScreen(ConsoleScreen):
    """A screen that follows the run. A subclass yields its widgets from `body`, and fills them in `show`."""

    BINDINGS = [
        Binding("R", "resume", "resume", show=False, tooltip="Resume the run with a new conductor"),
        Binding("M", "merged_by_me", "I merged it", show=False, tooltip="Say that the merge was yours, and go on"),
        Binding("S", "stop", "stop", tooltip="Stop the run; all work is kept"),
        Binding("N", "new_run", "new run", tooltip="Start a new run"),
        Binding("P", "past_runs", "past runs", tooltip="Open the reports of past runs"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.view: RunView | None = None
        self._composed = False

    @property
    def current_view(self) -> "RunView":
        """For actions, which apply only once there is a view."""
        assert self.view is not None
        return self.view

    def compose(self) -> ComposeResult:
        yield PhaseBar()
        yield Notices()
        yield from self.body()
        yield KeyBar()

    def show(self, view: "RunView") -> None:
        """Called once mounted, and on every change, also while another screen covers this one."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self._composed = True
        if self.console.view:
            self.take(self.console.view)

    def on_screen_resume(self) -> None:
        self.app.call_later(self.console.follow_phase)

    def take(self, view: "RunView") -> None:
        if self._composed:
            self.view = view
            self.query_one(PhaseBar).show(view)
            self.query_one(Notices).show(view)
            self.show(view)
            self.refresh_bindings()

    def steer(
        self,
        intent: Callable[["Steering"], object],
        then: Callable[[], object] | None = None,
        refused: Callable[[], object] | None = None,
    ) -> None:
        """Record an intent off the UI's thread and call `then`; or show the refusal and call `refused`."""
        console, run = self.console, self.current_view.run

        def refuse(error: UserError) -> None:
            console.refuse(error)
            if refused:
                refused()

        console.in_background(lambda: console.steer(run, intent), lambda _: then and then(), refuse)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        view = self.view
        applies = {
            "resume": view and conductor_is_dead(view),
            "merged_by_me": view and view.phase == "halted",
            "stop": view and view.phase != "done",
            "new_run": view and view.phase == "done",
            "past_runs": view,
        }
        return bool(applies.get(action, True))

    def action_resume(self) -> None:
        from app.screens.recovery import resume

        resume(self, self.current_view)

    def action_merged_by_me(self) -> None:
        from app.screens.recovery import merged_by_me

        merged_by_me(self, self.current_view)

    def action_stop(self) -> None:
        from app.screens.recovery import stop

        stop(self, self.current_view)

    def action_new_run(self) -> None:
        self.console.follow(None)

    def action_past_runs(self) -> None:
        from app.screens.past_runs import PastRunsScreen

        self.app.push_screen(PastRunsScreen())
