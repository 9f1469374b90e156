"""The one process per crew that types previews. The body stays in the inbox; the pane gets a line that says to poll."""

import shlex
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile
from typing import NamedTuple

from engine import environment
from engine.crew import keyboard, placing, registry
from engine.crew.broker import listening_lock
from engine.crew.registry import Member
from engine.crew.summons import courier_lock, courier_topic
from engine.errors import UserError
from engine.hosts.agents.backend import ShellMode
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import panes
from engine.store.database import FALLBACK_POLL_S, Store
from engine.text import count, one_line

REMIND_AFTER_S = 120.0
"""Only an ack proves delivery, so an idle agent that has given none is told again."""
MOST_PREVIEWS = 3
_RETRY_S = 0.5
"""While a preview is held. A person's pause and some hosts' states ring no bell."""
_TAKEOVER_S = 0.2
_AT_ONCE = 16


class _Due(NamedTuple):
    """A message that the member has yet to be told of."""

    id: int
    sender: int


def serve(store: Store, crew: int) -> None:
    """Deliver until no member could need it. Returns at once if the crew has a courier already."""
    lock = courier_lock(store, crew)
    while lock.acquire(_TAKEOVER_S):
        try:
            _deliver_while_needed(store, crew)
        finally:
            lock.release()
        # A creator who saw the lock held just now started no other courier.
        if not _reachable(store, _wanting(store, crew)):
            return


def _deliver_while_needed(store: Store, crew: int) -> None:
    """Each member has its own turn in a thread, so that one slow pane delays no other."""
    turns: dict[int, Future[None]] = {}
    next_census, gone = 0.0, set[int]()
    with store.listen(courier_topic(crew), registry.crew_topic(crew)) as bell, ThreadPoolExecutor(_AT_ONCE) as pool:
        while wanting := _wanting(store, crew):
            if time.monotonic() >= next_census:
                if not (reachable := _reachable(store, wanting)):
                    return
                gone = {member.id for member in wanting} - reachable
                next_census = time.monotonic() + FALLBACK_POLL_S
            for id in [id for id, turn in turns.items() if turn.done()]:
                turns.pop(id).result()
            for member in wanting:
                if member.ready and member.id not in turns and member.id not in gone and _due(store, member, 1):
                    turns[member.id] = pool.submit(_deliver, store.home, member)
            bell.wait(_RETRY_S if turns else FALLBACK_POLL_S)


def _wanting(store: Store, crew: int) -> list[Member]:
    """The members that get previews, and whose programs are not known to have ended."""
    return [member for member in registry.members(store, crew) if member.previewed and member.exit_code is None]


def _reachable(store: Store, members: list[Member]) -> set[int]:
    """The ids of those that have a live pane, or are about to."""
    live = panes.live_panes(members[0].socket) if members else set()
    return {
        member.id
        for member in members
        if (placing.pane_of(member) in live if member.pane else _being_placed(store, member))
    }


def _being_placed(store: Store, member: Member) -> bool:
    if registry.pane_lock(store, member.id).held():
        return True
    return bool((since := registry.find_member(store, member.id)) and since.pane)


def _due(store: Store, member: Member, most: int = -1) -> list[_Due]:
    """Newest first. A preview speaks for all older messages too, so the search ends at the first that is not due."""
    stale = time.time() - REMIND_AFTER_S if backend_named(member.backend).is_agent else 0
    rows = store.db.execute(
        """SELECT id, sender, noticed_at IS NULL OR (noticed_at < ? AND previews < ?) FROM messages
        WHERE recipient = ? AND acked_at IS NULL ORDER BY id DESC LIMIT ?""",
        (stale, MOST_PREVIEWS, member.id, most),
    )
    return [_Due(id, sender) for id, sender, _ in takewhile(lambda row: row[2], rows)]


def _deliver(home: str, member: Member) -> None:
    """Preview what is due, or record why it is held."""
    with Store(home) as store:
        try:
            with placing.holding(store, member, _RETRY_S) as current:
                held = _preview(store, registry.living(current))
        except UserError as error:
            held = error.cause
        store.db.execute("UPDATE members SET held = ?1 WHERE id = ?2 AND held IS NOT ?1", (held, member.id))


def _preview(store: Store, member: Member) -> str | None:
    if not listening_lock(store, member.id).vacant():
        return "it is waiting in a poll"
    if keyboard.uninspected(store, member) == keyboard.UNCERTAIN:
        return "an exec or prompt may be half typed there; capture the pane"  # before we erase it
    if cause := keyboard.obstacle(member):
        return cause
    if due := _due(store, member):
        keyboard.escape(store, member)
        keyboard.submit(store, member, ShellMode("", _preview_line(due)))
        store.db.execute(
            """UPDATE messages SET noticed_at = ?, previews = previews + 1
            WHERE recipient = ? AND acked_at IS NULL AND id BETWEEN ? AND ?""",
            (time.time(), member.id, due[-1].id, due[0].id),
        )
    return None


def _preview_line(due: list[_Due]) -> str:
    """Holds nothing that a sender wrote: a host takes a typed line as the human's own word."""
    id, sender = due[0]
    news = f"{count(len(due), 'message')} waiting, the latest is {id} from member {sender}"
    return f"Fleet Command: {news}. Run {one_line(shlex.quote(environment.executable()))} message poll"
