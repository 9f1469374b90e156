"""The Director's own keys in a member's pane: a command that its host denied, or a line that resumes it."""

import time
from typing import NamedTuple

from engine.crew import keyboard, placing, registry
from engine.crew.inspection import State, state_of
from engine.crew.registry import Member
from engine.errors import BAD_USAGE, UserError
from engine.hosts.agents.backend import ShellMode
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import panes
from engine.limits import refuse_oversize
from engine.store.database import Store
from engine.text import one_line


class Submission(NamedTuple):
    """That the line went in. What came of it is in the pane."""

    member: int
    pane: str
    text: str
    submitted_at: float


class NotDispatched(UserError):
    """No key was sent."""


class Uncertain(UserError):
    """Typing began, so some or all of the line may have arrived."""


def exec_command(store: Store, director: Member, id: int, command: str) -> Submission:
    """Visibly submit `command` through the host's own shell mode."""
    member = _target(store, director, id)
    command = _single_line(command, "command")
    if one_line(command) != command:
        raise NotDispatched("Not dispatched: the command holds a tab or a control character.", exit_code=BAD_USAGE)
    return _dispatch(store, member, backend_named(member.backend).shell_mode(command))


def prompt(store: Store, director: Member, id: int, text: str) -> Submission:
    """Submit one line as a turn of its own. Control characters arrive as their pictures."""
    member = _target(store, director, id)
    return _dispatch(store, member, ShellMode("", one_line(_single_line(text, "prompt"))))


def _target(store: Store, director: Member, id: int) -> Member:
    registry.require_director(director, "type into a member's pane")
    member = registry.crewmate(store, director, id)
    if member.is_director:
        raise NotDispatched("Not dispatched: the Director's pane never gets keys.")
    return member


def _single_line(text: str, what: str) -> str:
    refuse_oversize(len(text.encode()), f"The {what}")
    line = text.strip("\r\n")
    if not line.strip() or "\n" in line:
        remedy = "Send longer text with `message send`, or put a script in a file."
        raise NotDispatched(f"Not dispatched: a {what} is one line of text.", remedy, exit_code=BAD_USAGE)
    return line


def _dispatch(store: Store, member: Member, keys: ShellMode) -> Submission:
    inspect = f"Look with `fleet-command member capture {member.id}` before any retry."
    try:
        with placing.holding(store, member) as member:
            _require_clear_way(store, member, keys)
            _type(store, member, keys, inspect)
    except Uncertain:
        raise
    except UserError as error:
        _owe_inspection(store, member, "was not dispatched")
        raise NotDispatched(f"Not dispatched to {member}: {error.cause}", inspect) from error
    return Submission(member.id, placing.placed(member).id, keys.typed + keys.pasted, time.time())


def _require_clear_way(store: Store, member: Member, keys: ShellMode) -> None:
    registry.living(member)
    if earlier := keyboard.uninspected(store, member):
        raise UserError(f"the last attempt {earlier}, and the pane has not been captured since.")
    facts = panes.list_panes(member.socket).get(placing.placed(member))
    state, detail = state_of(member, facts)
    if state in (State.DEAD, State.LOST):
        raise UserError(f"it is {state} ({detail}).")
    if facts and facts.input_off:
        raise UserError("its pane takes no input (`tmux select-pane -e` lets it in again).")
    if facts and panes.would_cut_short(facts, keys.typed + keys.pasted):
        raise UserError("its terminal would cut a line this long short. Put a script in a file.")
    if cause := keyboard.obstacle(member):
        raise UserError(f"{cause}.")


def _type(store: Store, member: Member, keys: ShellMode, remedy: str) -> None:
    _owe_inspection(store, member, keyboard.UNCERTAIN)  # beforehand, so that it stands if we are killed
    try:
        keyboard.submit(store, member, keys)
    except (UserError, OSError) as error:
        _owe_inspection(store, member, keyboard.UNCERTAIN)  # again, as a capture may have come between
        raise Uncertain(f"Uncertain: typing into {member} began, then stopped: {error}", remedy) from error
    store.db.execute(
        "UPDATE members SET uninspected = NULL WHERE id = ? AND uninspected = ?", (member.id, keyboard.UNCERTAIN)
    )


def _owe_inspection(store: Store, member: Member, outcome: str) -> None:
    store.db.execute("UPDATE members SET uninspected = coalesce(uninspected, ?) WHERE id = ?", (outcome, member.id))
