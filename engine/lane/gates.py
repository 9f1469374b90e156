"""A lane's side of a gate. Standard library only."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.crew import broker
from engine.errors import BAD_USAGE, UserError
from engine.lane.identity import Lane, say
from engine.lane.requests import reply_topic
from engine.lane.slots import under_a_slot
from engine.limits import refuse_oversize
from engine.store.database import Store
from engine.store.locks import Lock


class Question(NamedTuple):
    text: str
    options: Sequence[str] = ()
    items: Mapping[str, str] = {}
    """Labels by id."""


class Answer(NamedTuple):
    gate: int
    option: str | None
    items: list[str]
    text: str | None
    concurrency: int
    pins: dict[str, str]
    """For the lander: the commit that each ticked item had when it was shown."""
    assignment: object
    """The fresh assignment, if the lane was parked."""


def waiter_lock(store: Store, gate: int) -> Lock:
    """Held while a call waits for the answer. If nobody holds it, the answer goes out as a message."""
    return store.lock(f"gate-{gate}")


def present(store: Store, lane: Lane, question: Question, *, fork: bool = False, admit: bool = True) -> int:
    """Put the question to the human, unchanged, and return the gate's id."""
    if not question.text.strip():
        raise UserError("The gate has no text.", exit_code=BAD_USAGE)
    words = (question.text, *question.options, *question.items, *question.items.values())
    refuse_oversize(sum(len(word.encode(errors="replace")) for word in words), "The gate")
    pins = {}
    if lane.stage == "land":
        from engine.lane.pins import pin

        pins = pin(store, lane, list(question.items))
    items = [{"id": item, "label": label or item, "commit": pins.get(item)} for item, label in question.items.items()]
    with store.transaction() as db:
        gate = db.execute(
            "INSERT INTO gates (run, fleet, member, text, options, items) VALUES (?, ?, ?, ?, ?, ?)",
            (lane.run, lane.fleet, lane.member.id, question.text, _json(list(question.options)), _json(items)),
        ).lastrowid
        say(store, lane, "GatePresented", gate=gate, fork=fork, admit=admit and not under_a_slot(store))
    assert gate
    return gate


def await_answer(store: Store, lane: Lane, gate: int, wait: float | None) -> Answer | None:
    """The answer, once the lane may act on it. None if `wait` runs out: the answer then comes as a message."""

    def look() -> tuple[str | None, int | None] | None:
        query = "SELECT delivered, message FROM gates WHERE id = ? AND (delivered IS NOT NULL OR withdrawn)"
        row: tuple[str | None, int | None] | None = store.db.execute(query, (gate,)).fetchone()
        return row

    waiting = waiter_lock(store, gate)
    waiting.acquire()
    store.wait_for(reply_topic(lane.run, lane.member.id), look, wait)
    with store.transaction() as db:  # the conductor delivers in one too, so it sees us either waiting or gone
        waiting.release()
        if not (row := look()):
            return None
        delivered, message = row
        if not delivered:
            raise UserError(f"Gate {gate} was withdrawn, as its lane has ended.")
        db.execute("UPDATE gates SET collected = 1 WHERE id = ?", (gate,))
        if message:
            broker.ack(store, lane.member, message)
    return Answer(**json.loads(delivered))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
