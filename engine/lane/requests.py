"""Saying something to the conductor, which alone acts on it. Standard library only."""

from engine.errors import UserError
from engine.store.database import Store


def conductor_topic(run: int) -> str:
    return f"conductor-{run}"


def reply_topic(run: int, member: int | None) -> str:
    return f"replies-{run}-{member or 0}"


def submit(store: Store, run: int, member: int | None, kind: str, body: str) -> int:
    """Record an event of `engine.conduct.rules.events`, by its class's name. It outlives any conductor."""
    with store.transaction() as db:
        row = db.execute("INSERT INTO events (run, member, kind, body) VALUES (?, ?, ?, ?)", (run, member, kind, body))
        store.ring(conductor_topic(run))
    assert row.lastrowid
    return row.lastrowid


def await_reply(store: Store, run: int, member: int | None, request: int, wait: float | None) -> bool:
    """True once the conductor says yes, False if `wait` runs out first. Raises its refusal."""

    def look() -> tuple[str] | None:
        query = "SELECT reply FROM events WHERE id = ? AND reply IS NOT NULL"
        row: tuple[str] | None = store.db.execute(query, (request,)).fetchone()
        return row

    reply = store.wait_for(reply_topic(run, member), look, wait)
    if reply and reply[0]:
        raise UserError(reply[0])
    return bool(reply)
