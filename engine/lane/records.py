"""What a lane says that it did. Recorded as its word, and checked later."""

from engine.config.documents import parse_json
from engine.environment import redact
from engine.errors import BAD_USAGE, UserError
from engine.lane.documents import Filing, Handoff, Status
from engine.lane.identity import Lane, say
from engine.store.database import Store


def hand_off(store: Store, lane: Lane, text: str) -> Handoff:
    """Validate and keep one item's record. It replaces an earlier record of the same item."""
    record = parse_json(Handoff, redact(text), "The handoff record")
    if record.fleet.casefold() != lane.fleet.casefold():
        raise UserError(
            f"The record's fleet is {record.fleet!r}, but this lane is {lane.fleet!r}.", exit_code=BAD_USAGE
        )
    with store.transaction() as db:
        db.execute(
            "INSERT OR REPLACE INTO handoffs (run, fleet, item, status, body) VALUES (?, ?, ?, ?, ?)",
            (lane.run, lane.fleet, record.item, record.status, record.model_dump_json()),
        )
        say(store, lane, "Recorded", item=record.item, status=record.status, done=record.status is Status.DONE)
    return record


def file(store: Store, lane: Lane, text: str) -> list[Filing]:
    """Validate and keep one filing, or a list of them: all or none."""
    text = redact(text)
    many = text.lstrip().startswith("[")
    filings = parse_json(list[Filing], text, "The filings") if many else [parse_json(Filing, text, "The filing")]
    with store.transaction() as db:
        rows = [(lane.run, lane.fleet, filing.model_dump_json(exclude_none=True)) for filing in filings]
        db.executemany("INSERT INTO raised (run, fleet, body) VALUES (?, ?, ?)", rows)
        say(store, lane, "Filed", filings=len(filings))
    return filings
