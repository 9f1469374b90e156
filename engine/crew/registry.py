"""Who is in which crew, and who is calling. Standard library only."""

import os
import time
from typing import NamedTuple

from engine import environment
from engine.errors import UserError
from engine.store.database import Store
from engine.store.locks import Lock

PANE_MARK = "FLEET_COMMAND_PANE"
"""In a member's environment. Ids start again in a new state folder, so this tells its processes from a namesake's."""


class Member(NamedTuple):
    id: int
    folder: str
    """Private to the member: its launch, its host's settings and state."""
    crew: int
    name: str
    backend: str
    cwd: str
    socket: str
    pane: str | None
    mark: str | None
    log: str | None
    exit_code: int | None
    is_director: bool
    private: bool
    """Its crew is a run's, on a tmux server of our own."""
    lane: bool
    previewed: bool
    ready: bool
    deleted: bool

    def __str__(self) -> str:
        return f"member {self.id} ({self.name})"


class Crew(NamedTuple):
    id: int
    name: str
    director: Member
    size: int
    """Members other than the Director."""
    created_at: float


_SELECT = """SELECT m.id, crew, m.name, backend, cwd, socket, pane, mark, log, exit_code,
    is_director, private, lane, previewed, ready_at, deleted_at FROM members m JOIN crews c ON c.id = crew"""
_FLAGS = 6


def member_topic(member: int) -> str:
    """Rung for each message to the member, and when it is deleted."""
    return f"member-{member}"


def crew_topic(crew: int) -> str:
    """Rung when a member's program ends, and when a host's state changes."""
    return f"crew-{crew}"


def pane_lock(store: Store, member: int) -> Lock:
    """Spans typing into the member's pane and changes of its placement. The Director's also spans every creation."""
    return store.lock(f"pane-{member}")


def _select(store: Store, where: str, *values: object) -> list[Member]:
    return [
        Member._make((row[0], store.path("members", str(row[0])), *row[1:-_FLAGS], *map(bool, row[-_FLAGS:])))
        for row in store.db.execute(f"{_SELECT} WHERE {where} ORDER BY m.id", values)
    ]


def find_member(store: Store, id: int) -> Member | None:
    """The member, even a deleted one."""
    return next(iter(_select(store, "m.id = ?", str(id))), None)  # as text, a number too large for SQLite just misses


def get_member(store: Store, id: int) -> Member:
    """The member, even a deleted one."""
    if member := find_member(store, id):
        return member
    raise UserError(f"There is no member {id}.", "`fleet-command member list` shows the ids.")


def members(store: Store, crew: int) -> list[Member]:
    """Those not deleted, oldest first: the Director leads."""
    return _select(store, "crew = ? AND deleted_at IS NULL", crew)


def director_of(store: Store, crew: int) -> Member:
    return _select(store, "crew = ? AND is_director", crew)[0]


def crews(store: Store) -> list[Crew]:
    """Those not deleted, oldest first."""
    rows = store.db.execute(
        """SELECT c.id, c.name, count(*) - 1, c.created_at FROM crews c JOIN members ON crew = c.id
        WHERE deleted_at IS NULL GROUP BY c.id ORDER BY c.id"""
    ).fetchall()
    return [Crew(crew, name, director_of(store, crew), size, created) for crew, name, size, created in rows]


def living(member: Member) -> Member:
    if member.deleted:
        raise UserError(f"Fleet {member.crew} was deleted." if member.is_director else f"The {member} was deleted.")
    return member


def crewmate(store: Store, of: Member, id: int) -> Member:
    """Member `id`, even a deleted one, provided that it is in the same crew."""
    member = get_member(store, id)
    if member.crew != of.crew:
        raise UserError(f"Member {id} is not in fleet {of.crew}.", "`fleet-command member list` shows who is.")
    return member


def require_director(member: Member, deed: str) -> None:
    if not member.is_director:
        raise UserError(f"Only the Director may {deed}, and this is {member}.", "Ask it with `message send`.")


def deregister(store: Store, member: Member) -> None:
    """Its messages stay on record. Joins an open transaction."""
    with store.transaction() as db:
        db.execute("UPDATE members SET deleted_at = ? WHERE id = ? AND deleted_at IS NULL", (time.time(), member.id))
        store.ring(member_topic(member.id))
        store.ring(crew_topic(member.crew))


def identity_variables(store: Store, member: Member) -> dict[str, str]:
    """In the environment of everything that a placed member starts."""
    assert member.mark
    return {environment.HOME: store.home, environment.MEMBER: str(member.id), PANE_MARK: member.mark}


def calling_pane() -> tuple[str, str, str] | None:
    """The socket, server pid and pane id that tmux put in our environment."""
    server, pane = os.environ.get("TMUX", "").rsplit(",", 2), os.environ.get("TMUX_PANE")
    return (server[0], server[1], pane) if pane and len(server) == 3 else None


def own_identity(store: Store) -> Member | None:
    """The member that this process belongs to, even a deleted one: by its environment, else by its pane.

    A tmux server hands its starter's environment to every pane, so only a living member's outranks the pane.
    """
    named = _named_by_environment(store)
    return named if named and not named.deleted else _in_calling_pane(store) or named


def _named_by_environment(store: Store) -> Member | None:
    id = os.environ.get(environment.MEMBER, "")
    member = find_member(store, int(id)) if id.isdecimal() else None
    return member if member and os.environ.get(PANE_MARK, member.mark) == member.mark else None


def _in_calling_pane(store: Store) -> Member | None:
    if not (here := calling_pane()):
        return None
    socket, server, pane = here
    found = _select(store, "pane = ? AND socket = ? AND mark LIKE ?", pane, socket, f"{server}.%")
    return found[-1] if found else None


def refuse_inside_a_run(store: Store, what: str) -> None:
    """Raise if this process belongs to a lane or a probe."""
    marked = environment.LANE in os.environ or environment.PROBE in os.environ
    if marked or ((own := own_identity(store)) and own.lane):
        raise UserError(f"{what} is refused inside a lane or a probe.")


def identify(store: Store, as_id: int | None = None) -> Member:
    """`caller`, but it may have been deleted."""
    if as_id is not None:
        refuse_inside_a_run(store, "`--as`")
        return get_member(store, as_id)
    if member := own_identity(store):
        return member
    raise UserError(
        "This terminal belongs to no fleet.",
        "Run `fleet-command fleet create` in a tmux pane, or act as a member with `--as ID`.",
    )


def caller(store: Store, as_id: int | None = None) -> Member:
    """The member making this call. `as_id` overrides it, outside lanes."""
    return living(identify(store, as_id))
