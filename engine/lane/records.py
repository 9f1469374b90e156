"""What a lane says that it did. Recorded as its word, and checked later."""

from typing import TypeVar

from engine.config.documents import parse_json
from engine.config.model import Frozen
from engine.environment import redact
from engine.errors import BAD_USAGE, UserError
from engine.lane.documents import Filing, Handoff, Status
from engine.lane.identity import Lane, say
from engine.store.database import Store

_NAMES = ("branch", "commit", "file")

T = TypeVar("T", bound=Frozen)


def hand_off(store: Store, lane: Lane, text: str) -> list[Handoff]:
    """Validate and keep one item's record, or a list: all or none. Each replaces an earlier record of its item."""
    records = list(map(_record_without_secrets, _one_or_many(Handoff, text, "The handoff record")))
    if stranger := next((it.fleet for it in records if it.fleet.casefold() != lane.fleet.casefold()), None):
        raise UserError(f"The record's fleet is {stranger!r}, but this lane is {lane.fleet!r}.", exit_code=BAD_USAGE)
    with store.transaction() as db:
        for record in records:
            db.execute(
                "INSERT OR REPLACE INTO handoffs (run, fleet, item, status, body) VALUES (?, ?, ?, ?, ?)",
                (lane.run, lane.fleet, record.item, record.status, record.model_dump_json()),
            )
            say(store, lane, "Recorded", item=record.item, status=record.status, done=record.status is Status.DONE)
    return records


def file(store: Store, lane: Lane, text: str) -> list[Filing]:
    """Validate and keep one filing, or a list: all or none."""
    filings = [_without_secrets(it, "title", "rule", "body", "ref") for it in _one_or_many(Filing, text, "The filing")]
    with store.transaction() as db:
        rows = [(lane.run, lane.fleet, filing.model_dump_json(exclude_none=True)) for filing in filings]
        db.executemany("INSERT INTO raised (run, fleet, body) VALUES (?, ?, ?)", rows)
        say(store, lane, "Filed", filings=len(filings))
    return filings


def _record_without_secrets(record: Handoff) -> Handoff:
    """Names stay: they must still match the gate's and git's, which hold them anyway."""
    evidence = [_without_secrets(it, "note", *([] if it.kind.lower() in _NAMES else ["ref"])) for it in record.evidence]
    lists = {"evidence": evidence, "next_steps": list(map(redact, record.next_steps))}
    return _without_secrets(record, "summary", "blocker").model_copy(update=lists)


def _without_secrets(document: T, *fields: str) -> T:
    return document.model_copy(update={name: redact(text) for name in fields if (text := getattr(document, name))})


def _one_or_many(model: type[T], text: str, what: str) -> list[T]:
    if text.lstrip().startswith("["):
        return parse_json(list[model], text, what)  # type: ignore[valid-type]
    return [parse_json(model, text, what)]
