"""A crew from registration to teardown. The conductor and a Director working by hand both come through here."""

import os
import time
from contextlib import ExitStack

from engine.crew import creation, placing, registry
from engine.crew.registry import Member
from engine.crew.spec import MemberSpec, check_name, forget, recall, validated
from engine.errors import UserError
from engine.hosts.agents.registry import COMMAND, backend_named
from engine.hosts.tmux import panes, private
from engine.hosts.tmux.command import OwnedPane
from engine.store.database import Store

__all__ = [
    "MemberSpec",
    "close_private_crew",
    "create_crew",
    "create_member",
    "create_private_crew",
    "delete_crew",
    "delete_member",
    "replace_member",
    "settle",
]


def create_crew(store: Store, name: str, backend: str) -> Member:
    """Register the calling pane as the Director of a new crew, in one transaction."""
    registry.refuse_inside_a_run(store, "`fleet create`")
    check_name(name)
    backend_named(backend)
    if not (here := registry.calling_pane()):
        raise UserError("A Director needs a tmux pane, and this terminal is not one.", "Start `tmux`, then try again.")
    socket, server, id = here
    pane = next((pane for pane in panes.list_panes(socket) if (pane.id, str(pane.server_pid)) == (id, server)), None)
    if not pane:
        raise UserError(f"$TMUX_PANE names {id}, which is not a live pane of the server in $TMUX.")
    with store.transaction():
        own = registry.own_identity(store)
        if own and not own.deleted:
            remedy = "End that fleet with `fleet-command fleet delete`, or use another pane."
            raise UserError(f"This pane is already {own} of fleet {own.crew}.", remedy)
        if own and not own.is_director and placing.pane_of(own) == pane:
            raise UserError(f"This pane was {own}, and `member delete` can still close it.", "Use another pane.")
        return _register_director(store, name, backend, socket, pane)


def create_private_crew(store: Store, name: str) -> Member:
    """A Director with no pane, whose tmux server starts when a member needs it. Joins an open transaction."""
    return _register_director(store, name, COMMAND, private.new_socket(), None)


def _register_director(store: Store, name: str, backend: str, socket: str, pane: OwnedPane | None) -> Member:
    now = time.time()
    with store.transaction() as db:
        crew = db.execute(
            "INSERT INTO crews (name, socket, private, created_at) VALUES (?, ?, ?, ?)", (name, socket, not pane, now)
        ).lastrowid
        assert crew
        db.execute(
            """INSERT INTO members (crew, name, is_director, backend, cwd, pane, mark, created_at, ready_at)
            VALUES (?, 'Director', 1, ?, ?, ?, ?, ?, ?)""",
            (crew, backend, os.getcwd(), pane and pane.id, pane and pane.mark, now, now),
        )
        return registry.director_of(store, crew)


def create_member(store: Store, director: Member, spec: MemberSpec) -> Member:
    """Validate, register a pending placement, open a pane and record it. Call it outside any transaction."""
    registry.require_director(director, "create members")
    return creation.create(store, director, validated(spec, director))


def settle(store: Store, member: Member) -> Member | None:
    """After its creator was killed: the member if its program was or will be started, else None, and it never will."""
    with registry.pane_lock(store, member.id):
        found = registry.find_member(store, member.id)
        if found and (found.pane or found.is_director):
            return found
        creation.remove_folder(member)
        creation.withdraw(store, member)
        return None


def _ordinary(store: Store, director: Member, id: int, verb: str) -> Member:
    registry.require_director(director, f"{verb} members")
    member = registry.crewmate(store, director, id)
    if member.is_director:
        raise UserError(f"Member {id} is the Director, which `member {verb}` never touches.", "See `fleet delete`.")
    return member


def delete_member(store: Store, director: Member, id: int) -> None:
    """Kill the member's pane and processes, then deregister it. After a failure or a crash, run it again."""
    with placing.holding(store, _ordinary(store, director, id, "delete")) as member:
        try:
            placing.end_pane(store, member)
            creation.remove_folder(member)
            registry.deregister(store, member)
        except Exception as error:
            raise UserError(str(error), f"The {member} is still registered; delete it again.") from error


def replace_member(store: Store, director: Member, id: int, spec: MemberSpec | None = None, carry: str = "") -> Member:
    """End a member and start another from its own spec, or `spec`, told what it did and `carry`.

    Unacknowledged text messages move to the new inbox. If the launch fails the old member stays registered, as lost.
    """
    from engine.crew.handover import succession_of

    old = _ordinary(store, director, id, "replace")
    spec = validated(spec or recall(registry.living(old)), director)
    with placing.holding(store, old) as old:
        if not director.private:
            placing.neighbours(store, director, leaving=old)  # before the old pane is ended for nothing
        succession = succession_of(store, registry.living(old), spec, carry)
        placing.end_pane(store, old)
    new = creation.create(store, director, spec, succession)
    creation.remove_folder(old)
    return new


def delete_crew(store: Store, director: Member) -> list[Member]:
    """Deregister the whole crew, closing no pane. Returns the members whose programs are left running."""
    registry.require_director(director, "delete the fleet")
    deadline = time.monotonic() + placing.CONTENTION_S
    with ExitStack() as locks:
        # The Director's first: every creation holds it, so nobody joins once the list below is read.
        locks.enter_context(placing.holding(store, director))
        ordinary = [
            locks.enter_context(placing.holding(store, member, max(0, deadline - time.monotonic())))
            for member in registry.members(store, director.crew)[1:]
        ]
        live = panes.live_panes(director.socket)
        with store.transaction():
            for member in (*ordinary, director):
                registry.deregister(store, member)
    running = [member for member in ordinary if placing.pane_of(member) in live]
    for member in ordinary:
        if member in running:
            forget(member)  # its host still uses the rest of the folder
        else:
            creation.remove_folder(member)
    return running


def close_private_crew(store: Store, director: Member) -> None:
    """Delete the members, then the crew, then its tmux server. May be repeated."""
    assert director.private
    for member in registry.members(store, director.crew)[1:]:
        delete_member(store, director, member.id)
    delete_crew(store, director)
    private.stop(director.socket)
