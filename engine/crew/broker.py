"""Point-to-point messages. They stay on record; an ack says only that one was consumed. Standard library only."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from engine.crew import registry
from engine.crew.registry import Member, member_topic
from engine.crew.summons import courier_topic, summon_courier
from engine.errors import UserError
from engine.store.database import FALLBACK_POLL_S, Store
from engine.store.locks import Lock


class Message(NamedTuple):
    id: int
    sender: int
    text: str
    kind: str
    """`text`, `ready`, `assignment` or `answer`."""
    sent_at: float


def listening_lock(store: Store, member: int) -> Lock:
    """Shared by the member's waiting polls and streams."""
    return store.lock(f"listening-{member}")


@contextmanager
def _listening(store: Store, member: Member) -> Iterator[None]:
    lock = listening_lock(store, member.id)
    lock.acquire(shared=True)
    try:
        yield
    finally:
        lock.release()


def send(store: Store, sender: Member, recipient_id: int, text: str, kind: str = "text") -> int:
    """Store a message and return its id; any preview is typed afterwards. Joins an open transaction."""
    recipient = registry.living(registry.crewmate(store, sender, recipient_id))
    if recipient.previewed:
        # Before the commit, so that the member is woken even if we die straight after it.
        summon_courier(store, sender.crew)
    with store.transaction() as db:
        registry.living(registry.get_member(store, recipient_id))
        cursor = db.execute(
            "INSERT INTO messages (sender, recipient, kind, sent_at, text) VALUES (?, ?, ?, ?, ?)",
            (sender.id, recipient_id, kind, time.time(), text),
        )
        store.ring(member_topic(recipient_id))
        if recipient.previewed:
            store.ring(courier_topic(sender.crew))
    assert cursor.lastrowid
    return cursor.lastrowid


def inbox(store: Store, member: Member, after: int = 0) -> list[Message]:
    """Unacknowledged messages, oldest first. Unlike `poll`, this does not count as the member's own look."""
    rows = store.db.execute(
        """SELECT id, sender, text, kind, sent_at FROM messages
        WHERE recipient = ? AND acked_at IS NULL AND id > ? ORDER BY id""",
        (member.id, after),
    )
    return list(map(Message._make, rows))


def poll(store: Store, member: Member, wait: float = 0) -> list[Message]:
    """The inbox, waiting up to `wait` seconds for it to hold something. What a poll returns needs no preview."""
    if (found := _look(store, member)) or not wait:
        return found
    with _listening(store, member):
        return store.wait_for(member_topic(member.id), lambda: _look(store, member), wait) or []


def _look(store: Store, member: Member) -> list[Message]:
    found = inbox(store, member)
    if not found:
        registry.living(registry.get_member(store, member.id))
    elif member.previewed:
        store.db.execute(
            "UPDATE messages SET noticed_at = ? WHERE recipient = ? AND acked_at IS NULL AND noticed_at IS NULL"
            " AND id <= ?",
            (time.time(), member.id, found[-1].id),
        )
    return found


def ack(store: Store, member: Member, id: int) -> None:
    """Mark a message consumed. Only its recipient may; a repeat is harmless. Joins an open transaction."""
    changed = store.db.execute(
        "UPDATE messages SET acked_at = coalesce(acked_at, ?) WHERE id = ? AND recipient = ?",
        (time.time(), str(id), member.id),
    )
    if not changed.rowcount:
        raise UserError(f"There is no message {id} to {member}.", "Only its recipient may acknowledge a message.")


def ready(store: Store, member: Member) -> None:
    """Record that the member listens, and tell its Director. Only the first call counts."""
    if member.is_director:
        raise UserError("The Director has nobody to report ready to.", "Members run this, from their own panes.")
    with store.transaction() as db:
        first = db.execute(
            "UPDATE members SET ready_at = ? WHERE id = ? AND ready_at IS NULL", (time.time(), member.id)
        )
        if first.rowcount:
            send(store, member, registry.director_of(store, member.crew).id, "ready", "ready")
            store.ring(courier_topic(member.crew))


def stream(store: Store, director: Member) -> Iterator[Message | None]:
    """None once armed, then every unacknowledged and new message, once each, until the crew is deleted."""
    registry.require_director(director, "stream its inbox")
    with _listening(store, director), store.listen(member_topic(director.id)) as bell:
        yield None
        latest = 0
        while True:
            closed = registry.get_member(store, director.id).deleted
            for message in inbox(store, director, after=latest):
                latest = message.id
                yield message
            if closed:
                return
            bell.wait(FALLBACK_POLL_S)
