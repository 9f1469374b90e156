"""A lane's end. Standard library only."""

from engine.crew import broker
from engine.errors import UserError
from engine.lane.identity import Lane, say
from engine.store.database import Store


def finish(store: Store, lane: Lane, *, quiet: bool) -> None:
    """Say done, unless the lane has yet to acknowledge something that could change its work."""
    with store.transaction() as db:
        # A fresh assignment that `lane gate` printed with its answer has been seen.
        query = "SELECT assignment FROM gates WHERE run = ? AND fleet = ? AND collected"
        seen = {row[0] for row in db.execute(query, (lane.run, lane.fleet))}
        is_script = lane.member.backend == "command"
        owed = [
            message
            for message in broker.inbox(store, lane.member)
            if message.id not in seen and (message.kind in ("assignment", "answer") or not is_script)
        ]
        if owed:
            raise UserError(
                f"Unacknowledged: {', '.join(f'{message.kind} {message.id}' for message in owed)}.",
                "Read them with `message poll`, act on them, `message ack` each, then say done again.",
            )
        say(store, lane, "SaidDone", quiet=quiet)
