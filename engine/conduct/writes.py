"""The effects that are only writes, made in the transaction that decided them."""

import json
import os
from functools import singledispatch

from engine.conduct.ledger import Ledger, dump
from engine.conduct.rules import effects
from engine.crew import broker
from engine.crew.registry import get_member
from engine.lane.gates import Answer, waiter_lock
from engine.lane.requests import reply_topic


@singledispatch
def write(effect: effects.Effect, ledger: Ledger) -> None:
    """A job is only recorded here. A worker does it once the transaction has committed."""
    assert isinstance(effect, effects.Job)
    job = (ledger.run, type(effect).__name__, dump(effect))
    ledger.store.db.execute("INSERT INTO jobs (run, kind, body) VALUES (?, ?, ?)", job)


@write.register
def _note(effect: effects.Note, ledger: Ledger) -> None:
    ledger.note(effect.text, effect.fleet)


@write.register
def _fail(effect: effects.Fail, ledger: Ledger) -> None:
    ledger.set_error(effect.cause)


@write.register
def _freeze(effect: effects.Freeze, ledger: Ledger) -> None:
    import tomli_w

    plan = effect.authorization.plan
    ledger.put("plan", dump(plan))
    ledger.put("choices", dump(effect.authorization.choices))
    lanes = [(ledger.run, lane.fleet, lane.stage, lane.concurrency) for lane in plan.lanes]
    ledger.store.db.executemany("INSERT INTO lanes VALUES (?, ?, ?, ?)", lanes)
    frozen = {"base_branch": ledger.setup.base_branch, "base": ledger.setup.base}
    os.makedirs(ledger.places.folder, exist_ok=True)
    with open(ledger.places.file("plan.toml"), "wb") as file:
        tomli_w.dump(frozen | plan.model_dump(mode="json", exclude_none=True), file)


@write.register
def _reply(effect: effects.Reply, ledger: Ledger) -> None:
    db = ledger.store.db
    db.execute("UPDATE events SET reply = ? WHERE id = ?", (effect.refusal, effect.request))
    (member,) = db.execute("SELECT member FROM events WHERE id = ?", (effect.request,)).fetchone()
    ledger.store.ring(reply_topic(ledger.run, member))


@write.register
def _keep_answer(effect: effects.KeepAnswer, ledger: Ledger) -> None:
    ledger.store.db.execute("UPDATE gates SET answer = ? WHERE id = ?", (dump(effect.answer), effect.answer.gate))


@write.register
def _deliver_answer(effect: effects.DeliverAnswer, ledger: Ledger) -> None:
    store = ledger.store
    query = """SELECT member, answer, items, (SELECT body FROM documents AS d WHERE gates.assignment IS NOT NULL
                                              AND (d.run, d.kind, d.fleet) = (gates.run, 'assignment', gates.fleet))
               FROM gates WHERE id = ?"""
    member, answer, items, fresh = store.db.execute(query, (effect.gate,)).fetchone()
    given = json.loads(answer)
    ticked = set(given["items"])
    pins = {item["id"]: item["commit"] for item in json.loads(items) if item["commit"] and item["id"] in ticked}
    reply = Answer(**given, concurrency=effect.concurrency, pins=pins, assignment=json.loads(fresh or "null"))
    message = None
    if not waiter_lock(store, effect.gate).held():
        message = _send(ledger, member, json.dumps(reply._replace(assignment=None)._asdict()), "answer")
    delivered = json.dumps(reply._asdict())
    store.db.execute("UPDATE gates SET delivered = ?, message = ? WHERE id = ?", (delivered, message, effect.gate))
    store.ring(reply_topic(ledger.run, member))


@write.register
def _withdraw_gate(effect: effects.WithdrawGate, ledger: Ledger) -> None:
    db = ledger.store.db
    db.execute("UPDATE gates SET withdrawn = 1 WHERE id = ?", (effect.gate,))
    (member,) = db.execute("SELECT member FROM gates WHERE id = ?", (effect.gate,)).fetchone()
    ledger.store.ring(reply_topic(ledger.run, member))


@write.register
def _send_assignment(effect: effects.SendAssignment, ledger: Ledger) -> None:
    ledger.put("assignment", effect.text, effect.fleet)
    ledger.store.db.execute(
        "UPDATE gates SET assignment = ? WHERE run = ? AND member = ? AND answer IS NOT NULL AND delivered IS NULL",
        (_send(ledger, effect.member, effect.text, "assignment"), ledger.run, effect.member),
    )


def _send(ledger: Ledger, member: int, text: str, kind: str) -> int:
    director = ledger.director_id()
    assert director
    return broker.send(ledger.store, get_member(ledger.store, director), member, text, kind)
