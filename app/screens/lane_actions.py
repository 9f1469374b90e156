"""What the operator can do to one lane, each with the question that comes first."""

from collections.abc import Callable
from functools import partial

from textual.app import SuspendNotSupported

from app.screens.base import RunScreen
from app.screens.dialogs import Ask, Confirm
from app.screens.diff import PatchScreen
from engine.conduct.view import LaneView, RunView
from engine.crew import broker, inspection, routing
from engine.crew.registry import Member, get_member
from engine.errors import UserError
from engine.hosts.git.lane_work import lane_patch
from engine.hosts.tmux.attach import attach
from engine.hosts.tmux.command import OwnedPane
from engine.store.database import Store
from engine.text import one_line

Deed = Callable[[Store, Member, int, str], object]
"""Done as the run's Director, to a member, with the operator's words."""


def show_diff(screen: RunScreen, view: RunView, lane: LaneView) -> None:
    load = partial(lane_patch, view.setup.root, view.setup.base, lane.branch_prefix, [lane.worktree, lane.workspace])
    screen.app.push_screen(PatchScreen(lane.fleet, load))


def attach_to(screen: RunScreen, terminal: OwnedPane) -> None:
    """The console stands still meanwhile, and catches up afterwards."""
    try:
        with screen.app.suspend():
            try:  # Textual would not take the terminal back after an exception
                attach(terminal)
            except UserError as error:
                screen.app.call_later(screen.console.refuse, error)
    except SuspendNotSupported:
        screen.console.refuse(UserError("This terminal cannot be handed to tmux.", "Type into the lane with i."))


def send_message(screen: RunScreen, view: RunView, lane: LaneView) -> None:
    prompt = "It goes to the lane's inbox. An agent is told of it as soon as it is idle."
    _ask_and_do(screen, view, lane, f"Message to {lane.fleet}", prompt, broker.send, "Message sent.")


def exec_command(screen: RunScreen, view: RunView, lane: LaneView) -> None:
    prompt = "A shell command, typed into the lane's terminal in its host's shell mode. The lane must be idle."
    _ask_and_do(screen, view, lane, f"Run in {lane.fleet}", prompt, _exec, "Submitted. The result is in its pane.")


def _exec(store: Store, director: Member, member: int, command: str) -> None:
    inspection.capture(store, get_member(store, member))  # a retry needs a look, and the operator has the pane in sight
    routing.exec_command(store, director, member, command)


def _ask_and_do(
    screen: RunScreen, view: RunView, lane: LaneView, title: str, prompt: str, deed: Deed, done: str, words: str = ""
) -> None:
    """After a refusal the question comes back, with the cause and the operator's words still in it."""

    def do(words: str) -> None:
        assert view.director and lane.member
        with Store() as store:
            deed(store, get_member(store, view.director), lane.member, words)

    def refused(words: str, error: UserError) -> None:
        if screen.is_active and not screen.has_class("-typing"):
            _ask_and_do(screen, view, lane, title, error.cause, deed, done, words)
        else:
            screen.console.refuse(error)

    def answered(words: str | None) -> None:
        if words and words.strip():
            screen.console.in_background(partial(do, words), lambda _: screen.notify(done), partial(refused, words))

    screen.app.push_screen(Ask(prompt, title=title, value=one_line(words)), answered)


def replace(screen: RunScreen, lane: LaneView) -> None:
    question = Confirm(
        "Its program is ended, and a new one starts in the same worktree under the same authorization. The work so far "
        "is kept; an open gate is withdrawn.",
        title=f"Replace the member of {lane.fleet}?",
        yes="replace",
    )
    screen.app.push_screen(question, lambda sure: screen.steer(lambda it: it.replace(lane.fleet)) if sure else None)


def abandon(screen: RunScreen, lane: LaneView) -> None:
    question = Confirm(
        "The lane is closed and its slots are freed. Its work is kept, but not offered for merging, and it does not "
        "run again in this run.",
        title=f"Abandon {lane.fleet}?",
        yes="abandon",
    )
    screen.app.push_screen(question, lambda sure: screen.steer(lambda it: it.abandon(lane.fleet)) if sure else None)
