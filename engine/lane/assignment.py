"""A lane's assignment, after it has been acknowledged. Standard library only."""

from engine.lane.identity import Lane
from engine.store.database import Store


def latest(store: Store, lane: Lane) -> str | None:
    """The JSON of the newest one, or None before the first."""
    query = "SELECT body FROM documents WHERE run = ? AND kind = 'assignment' AND fleet = ?"
    row = store.db.execute(query, (lane.run, lane.fleet)).fetchone()
    return str(row[0]) if row else None
