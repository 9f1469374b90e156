"""Where a crew's panes are: opening one for a member, and ending it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from engine import environment
from engine.crew import registry
from engine.crew.registry import Member
from engine.crew.summons import anonymous_environment
from engine.errors import UserError
from engine.hosts.tmux import panes, placement, private
from engine.hosts.tmux.command import OwnedPane, PaneGone
from engine.store.database import Store

CONTENTION_S = 5.0


def pane_of(member: Member) -> OwnedPane | None:
    """None for a pending placement and for a run's Director."""
    return OwnedPane(member.socket, member.pane, member.mark) if member.pane and member.mark else None


def placed(member: Member) -> OwnedPane:
    if pane := pane_of(member):
        return pane
    raise PaneGone(f"The {member} has no pane.")


@contextmanager
def holding(store: Store, member: Member, timeout: float | None = None) -> Iterator[Member]:
    """Hold the member's pane lock, and give the member as it is by then. By default, waits five seconds for it."""
    lock = registry.pane_lock(store, member.id)
    if not lock.acquire(CONTENTION_S if timeout is None else timeout):
        raise UserError(f"The pane of {member} is still in use, so nothing was changed.", "Try again.")
    try:
        yield registry.get_member(store, member.id)
    finally:
        lock.release()


def open_pane(store: Store, director: Member, member: Member) -> OwnedPane:
    """A pane running the member's keeper. The caller holds the Director's lock."""
    # The slash keeps a folder whose name ends in `;` from ending the tmux command.
    keeper = [environment.executable(), "pane", "keep", store.home + os.sep, str(member.id)]
    if not director.private:
        return placement.open_beside(neighbours(store, director), member.name, keeper)
    if not panes.list_panes(director.socket):
        private.start(director.socket, anonymous_environment(store))
    return placement.open_lane_window(director.socket, f"={private.SESSION}", member.name, keeper)


def neighbours(store: Store, director: Member, leaving: Member | None = None) -> dict[OwnedPane, panes.PaneFacts]:
    """The panes that a new member of a crew made by hand may go beside. Raises UserError if there is none."""
    listed = panes.list_panes(director.socket)
    staying = [mate for mate in registry.members(store, director.crew) if not leaving or mate.id != leaving.id]
    if ours := {pane: listed[pane] for mate in staying if (pane := pane_of(mate)) in listed}:
        return ours
    raise UserError(
        f"Fleet {director.crew} has no pane left to put a member beside.",
        "Its tmux server may have restarted. Run `fleet-command fleet create` in a live pane.",
    )


def end_pane(store: Store, member: Member) -> None:
    """Kill the member's pane, if it is still its own, and every process that it started. May be repeated."""
    from engine.hosts.process_tree import ProcessTree

    if not (pane := pane_of(member)):
        return
    facts = panes.list_panes(member.socket).get(pane)
    leader = facts.pid if facts and not facts.dead else None
    started = ProcessTree(leader, registry.identity_variables(store, member))
    placement.close(pane)
    if survivors := started.end():
        raise UserError(f"These processes of {member} would not end: {', '.join(map(str, survivors))}.")
