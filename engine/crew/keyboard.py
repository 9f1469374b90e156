"""Submitting a line to a member's host, only while that is safe. Callers hold the pane lock and no transaction.

Blind keys do harm: Escape kills a running command, and text can approve a permission dialog.
"""

import os
import time

from engine.crew.placing import placed
from engine.crew.registry import Member
from engine.errors import UserError
from engine.hosts.agents.backend import HostState, ShellMode
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import panes
from engine.store.database import Store

UNCERTAIN = "is uncertain"
"""What `uninspected` says of a dispatch whose typing began and did not finish."""
HUMAN_PAUSE_S = 10.0
"""A person counts as typing for this long after a key."""
_AGENT_PAUSE_S = 0.3
_COMMAND_PAUSE_S = 0.1
_TURN_START_S = 3.0
_LOOK_S = 0.02
_ESCAPE, _ENTER = "\x1b", "\r"
_ERASERS = ("\x15" * 60, "\x7f")
"""Ctrl-U empties the composer, in Claude Code a row at a time. Backspace then leaves shell mode."""
_HALF_TYPED = "half-typed"
"""A file in the member's folder, from our first key of a line until its Enter."""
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


def uninspected(store: Store, member: Member) -> str | None:
    """How the last exec or prompt failed, until the Director has captured the pane."""
    outcome: str | None = store.db.execute("SELECT uninspected FROM members WHERE id = ?", (member.id,)).fetchone()[0]
    return outcome


def escape(store: Store, member: Member) -> None:
    """Press Escape, unless it was our last key: twice running opens an agent's rewind view."""
    if store.db.execute("UPDATE members SET escaped = 1 WHERE id = ? AND NOT escaped", (member.id,)).rowcount:
        _press(member, _ESCAPE)


def _press(member: Member, keys: str, *, bracketed: bool = False) -> None:
    """Send `keys` and give the host time to take them in. Raises UserError if by then it takes no more."""
    panes.paste(placed(member), keys, bracketed=bracketed)
    time.sleep(_AGENT_PAUSE_S if backend_named(member.backend).is_agent else _COMMAND_PAUSE_S)
    if cause := host_obstacle(member):
        raise UserError(cause)


def submit(store: Store, member: Member, keys: ShellMode) -> None:
    """Any typed keys, a bracketed paste, a pause, Enter. `keys` hold no control character.

    What an interrupted call left in the composer is erased first, or this Enter would submit that too.
    """
    store.db.execute("UPDATE members SET escaped = 0 WHERE id = ?", (member.id,))
    half_typed = os.path.join(member.folder, _HALF_TYPED)
    if os.path.exists(half_typed):
        for eraser in _ERASERS:
            _press(member, eraser)
    open(half_typed, "w").close()
    if keys.typed:
        _press(member, keys.typed)
    _press(member, keys.pasted, bracketed=True)
    panes.paste(placed(member), _ENTER)
    os.unlink(half_typed)
    # A host reports its turn a moment after it starts. Whoever typed in that gap would interrupt or join it.
    backend = backend_named(member.backend)
    deadline = time.monotonic() + _TURN_START_S
    while backend.read_state(member.folder).state is HostState.IDLE and time.monotonic() < deadline:
        time.sleep(_LOOK_S)
