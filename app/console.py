"""The console: it follows one run, and shows the screen of its phase.

Nothing imported here loads pydantic, networkx, git or libtmux, so the first frame does not wait for them.
"""

import os

os.environ.setdefault("TEXTUAL_FPS", "240")  # Textual reads it on import

import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from textual.message import Message

from app.errands import Errands
from app.farewell import farewell
from app.screens.base import RunScreen
from app.screens.select import SelectScreen
from app.shell import Shell
from engine.conduct.options import RunOptions
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.store.database import Store
from engine.text import visible

if TYPE_CHECKING:
    from engine.conduct.steering import Steering
    from engine.conduct.view import RunView

T = TypeVar("T")

_PATIENCE_AT_EXIT_S = 10.0
_SCREENS = {
    "select": "select:SelectScreen",
    "confirm": "authorize:AuthorizeScreen",
    "dispatch": "monitor:MonitorScreen",
    "halted": "monitor:MonitorScreen",
    "done": "report:ReportScreen",
    "unreported": "ended:EndedScreen",
}


class Call(Message):
    """Work that a thread hands to the UI."""

    def __init__(self, work: Callable[[], object]) -> None:
        super().__init__()
        self.work = work


class Console(Shell):
    """Exits with the error that kept a run from starting, if any."""

    def __init__(self, repository: Repository, run: int | None, options: RunOptions) -> None:
        super().__init__()
        self.repository = repository
        self.options = options
        self.view: RunView | None = None
        self.run_number = run
        self.errands = Errands(lambda work: self.post_message(Call(work)))
        self._followed: int | None = None
        self._leave = threading.Event()
        self._phase_screen: RunScreen = SelectScreen()

    async def on_mount(self) -> None:
        await self.push_screen(self._phase_screen)
        self.call_after_refresh(self.follow, self.run_number)

    def on_unmount(self) -> None:
        self._leave.set()

    def follow(self, run: int | None) -> None:
        """Follow `run`, or a new one."""
        if run is None:
            self.in_background(self._start_run, self.follow, self._could_not_follow)
        elif run != self._followed:
            self._followed = run
            self.errands.run(partial(self._follow, run), None, self._could_not_follow, endless=True)

    def _start_run(self) -> int:
        from engine.conduct.start import start_run

        with Store() as store:
            self.run_number = start_run(store, self.repository, self.options)
        return self.run_number

    def _follow(self, run: int) -> None:
        from app.follower import Follower

        Follower(run, self._deliver).follow(self._leave)

    def _could_not_follow(self, error: UserError) -> None:
        if self.view and self.view.phase == "done":
            self.refuse(error)
        else:
            self.exit(error)

    def _deliver(self, view: "RunView") -> None:
        _screen_for(view)  # imported here, off the UI's thread
        self.post_message(Call(partial(self.show, view)))

    def show(self, view: "RunView") -> None:
        """Take `view` as what is true now."""
        before, self.view = self.view, view
        for screen in self.screen_stack:
            if isinstance(screen, RunScreen) and (screen is not self._phase_screen or self._suits(screen, view)):
                screen.take(view)
        if before and before.phase != view.phase == "done" and self.screen is not self._phase_screen:
            self.notify("The run has ended. Go back to see how.")
        self.follow_phase()

    def follow_phase(self) -> None:
        """Bring up the phase's screen, but never from under what the operator has opened or is typing into."""
        free = self.screen is self._phase_screen and not self.screen.has_class("-typing")
        if self.view and free and not self._suits(self._phase_screen, self.view):
            self._phase_screen = _screen_for(self.view)()
            self.switch_screen(self._phase_screen)

    def _suits(self, screen: RunScreen, view: "RunView") -> bool:
        return type(screen) is _screen_for(view) and (screen.view is None or screen.view.run == view.run)

    def in_background(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None = None,
        refused: Callable[[UserError], object] | None = None,
    ) -> None:
        """Do `work` in a thread. `then` and `refused` are called in the UI's; by default a refusal is shown."""
        self.errands.run(work, then, refused or self.refuse)

    def on_call(self, message: Call) -> None:
        message.work()

    def steer(self, run: int, intent: Callable[["Steering"], T]) -> T:
        """Record an intent. It may block, and raises UserError if refused."""
        from engine.conduct.steering import Steering

        with Store() as store:
            return intent(Steering(store, run))


def _screen_for(view: "RunView") -> type[RunScreen]:
    module, name = _SCREENS["unreported" if view.phase == "done" and not view.has_report else view.phase].split(":")
    screen: type[RunScreen] = getattr(import_module(f"app.screens.{module}"), name)
    return screen


def open_console(repository: Repository, run: int | None, options: RunOptions) -> None:
    """Show `run`, or start one, until the operator quits; then say how things stand."""
    console = Console(repository, run, options)
    if error := console.run():
        raise error
    if console.return_code:
        raise UserError("The console failed; the run is not affected.", "`fleet-command` opens it again.")
    console.errands.finish(_PATIENCE_AT_EXIT_S)
    print(visible(farewell(repository, console.run_number)))
