"""The events that lanes and the operator have submitted and the conductor has yet to handle."""

import json
from typing import NamedTuple

from engine.conduct.ledger import Ledger, load
from engine.conduct.rules import events


class Submitted(NamedTuple):
    id: int
    member: int | None
    event: events.Event


def unhandled(ledger: Ledger) -> list[Submitted]:
    """Oldest first."""
    query = "SELECT id, member, kind, body FROM events WHERE run = ? AND handled = 0 ORDER BY id"
    return [
        Submitted(request, member, load(getattr(events, kind), json.dumps({**json.loads(body), "request": request})))
        for request, member, kind, body in ledger.store.db.execute(query, (ledger.run,)).fetchall()
    ]
