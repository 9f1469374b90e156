"""Submitting a line to a member's host, only while that is safe. Callers hold the pane lock and no transaction.

Blind keys do harm: Escape kills a running command, and text can approve a permission dialog.
"""

import time

from engine.crew.placing import placed
from engine.crew.registry import Member
from engine.errors import UserError
from engine.hosts.agents.backend import HostState
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import panes
from engine.store.database import Store

HUMAN_PAUSE_S = 10.0
"""A person counts as typing for this long after a key."""
_AGENT_PAUSE_S = 0.3
_COMMAND_PAUSE_S = 0.1
_TURN_START_S = 3.0
_LOOK_S = 0.02
_ESCAPE, _ENTER = "\x1b", "\r"
_OBSTACLES = {
    HostState.STARTING: "it is still starting",
    HostState.BUSY: "it is busy",
    HostState.DIALOG: "it is at a dialog",
}


def host_obstacle(member: Member) -> str | None:
    """Why the host's own state forbids keys, if it does."""
    reading = backend_named(member.backend).read_state(member.folder)
    cause = _OBSTACLES.get(reading.state)
    return f"{cause} ({reading.detail})" if cause and reading.detail else cause


def obstacle(member: Member) -> str | None:
    """Why no key may be sent now, if none may."""
    if cause := host_obstacle(member):
        return cause
    return "a person is typing there" if panes.seconds_since_keys(placed(member)) < HUMAN_PAUSE_S else None


def escape(store: Store, member: Member) -> None:
    """Press Escape, unless it was our last key: twice running opens an agent's rewind view."""
    if store.db.execute("UPDATE members SET escaped = 1 WHERE id = ? AND NOT escaped", (member.id,)).rowcount:
        press(member, _ESCAPE)


def press(member: Member, keys: str, *, bracketed: bool = False) -> None:
    """Send `keys` and give the host time to take them in. Raises UserError if by then it takes no more."""
    panes.paste(placed(member), keys, bracketed=bracketed)
    time.sleep(_AGENT_PAUSE_S if backend_named(member.backend).is_agent else _COMMAND_PAUSE_S)
    if cause := host_obstacle(member):
        raise UserError(cause)


def submit(store: Store, member: Member, line: str) -> None:
    """A bracketed paste, a pause, Enter. `line` holds no control character."""
    store.db.execute("UPDATE members SET escaped = 0 WHERE id = ?", (member.id,))
    press(member, line, bracketed=True)
    panes.paste(placed(member), _ENTER)
    # A host reports its turn a moment after it starts. Whoever typed in that gap would interrupt or join it.
    backend = backend_named(member.backend)
    deadline = time.monotonic() + _TURN_START_S
    while backend.read_state(member.folder).state is HostState.IDLE and time.monotonic() < deadline:
        time.sleep(_LOOK_S)
