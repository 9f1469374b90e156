"""The roster and the panes' text, as they are now."""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from engine.crew import registry
from engine.crew.placing import pane_of
from engine.crew.registry import Member
from engine.crew.summons import summon_courier
from engine.hosts.agents.backend import HostState
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import panes
from engine.hosts.tmux.command import PaneGone
from engine.hosts.tmux.panes import PaneFacts
from engine.store.database import Store

DEFAULT_LINES = 20
_MOST_LINES = 1_000_000
_UNREAD = "FROM messages WHERE recipient = :id AND acked_at IS NULL"


class State(StrEnum):
    PENDING = "pending"
    STARTING = "starting"
    IDLE = "idle"
    BUSY = "busy"
    DIALOG = "dialog"
    RUNNING = "running"
    """Ready, on a backend that reports no state."""
    DEAD = "dead"
    LOST = "lost"
    """The pane is gone."""


_UNREACHABLE = (State.PENDING, State.DEAD, State.LOST)


class MemberStatus(NamedTuple):
    member: Member
    state: State
    detail: str
    exit_code: int | None
    """Negative for a signal."""
    ready: bool
    quiet_s: float | None
    """Since the last output in its window."""
    unread: int
    unread_s: float | None
    """The age of the oldest unacknowledged message."""
    held: str | None
    """Why the member has not been told of its newest messages, if it has not."""


def roster(store: Store, crew: int) -> list[MemberStatus]:
    """The Director and its members, in one tmux call. Restarts a courier that was killed with previews to type."""
    if not (crewmates := registry.members(store, crew)):
        return []
    live = panes.list_panes(crewmates[0].socket) if any(member.pane for member in crewmates) else {}
    # Read again after tmux: a keeper records its exit code before its pane dies.
    codes = dict(store.db.execute("SELECT id, exit_code FROM members WHERE crew = ?", (crew,)))
    rows = [
        _status(store, member._replace(exit_code=codes.get(member.id)), (pane := pane_of(member)) and live.get(pane))
        for member in crewmates
    ]
    if any(row.member.previewed and row.unread and row.state not in _UNREACHABLE for row in rows):
        summon_courier(store, crew)
    return rows


def _status(store: Store, member: Member, facts: PaneFacts | None) -> MemberStatus:
    state, detail = state_of(member, facts)
    # Messages are noticed in order, so the two ends of the inbox tell all, however long it is.
    unread, oldest, untold, cause = store.db.execute(
        f"""SELECT (SELECT count(*) {_UNREAD}), (SELECT sent_at {_UNREAD} ORDER BY id LIMIT 1),
        (SELECT noticed_at IS NULL {_UNREAD} ORDER BY id DESC LIMIT 1), (SELECT held FROM members WHERE id = :id)""",
        {"id": member.id},
    ).fetchone()
    held = None
    if member.previewed and untold:
        held = f"it is {state}" if state in _UNREACHABLE else cause if member.ready else "it has not said ready"
    now = time.time()
    return MemberStatus(
        member,
        state,
        detail,
        exit_code=_exit_code(member, facts),
        ready=member.ready,
        quiet_s=max(0, now - facts.last_output) if facts else None,
        unread=unread,
        unread_s=oldest and max(0, now - oldest),
        held=held,
    )


def _exit_code(member: Member, facts: PaneFacts | None) -> int | None:
    return facts.exit_code if facts and member.exit_code is None else member.exit_code


def state_of(member: Member, facts: PaneFacts | None) -> tuple[State, str]:
    """The state and its detail, given what tmux says of the member's own pane."""
    if not member.pane:
        return (State.RUNNING if member.is_director else State.PENDING), ""
    if not facts:
        return State.LOST, "its pane is gone"
    if facts.dead or member.exit_code is not None:
        code = _exit_code(member, facts)
        return State.DEAD, "killed" if code is None else f"exit code {code}" if code >= 0 else f"signal {-code}"
    if member.is_director:
        return State.RUNNING, ""
    reading = backend_named(member.backend).read_state(member.folder)
    if reading.state is HostState.UNREPORTED:
        return (State.RUNNING if member.ready else State.STARTING), ""
    return State(reading.state), reading.detail


def capture_all(
    store: Store, members: Sequence[Member], lines: int = DEFAULT_LINES, *, by_director: bool = True
) -> dict[int, str]:
    """By id, the last lines that hold text of each member that has its pane.

    The Director's look allows a retry of a failed exec or prompt.
    """
    ids = {pane: member.id for member in members if (pane := pane_of(member))}
    texts = {ids[pane]: "\n".join(rows) for pane, rows in panes.last_lines([*ids], min(lines, _MOST_LINES)).items()}
    if by_director:
        store.db.executemany("UPDATE members SET uninspected = NULL WHERE id = ? AND uninspected NOT NULL", zip(texts))
    return texts


def capture(store: Store, member: Member, lines: int = DEFAULT_LINES, *, by_director: bool = True) -> str:
    """`capture_all`, of one member. Raises PaneGone if it has no pane."""
    if (text := capture_all(store, [member], lines, by_director=by_director).get(member.id)) is None:
        raise PaneGone(f"The {member} has no pane.")
    return text
