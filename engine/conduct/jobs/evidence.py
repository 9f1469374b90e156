"""What the conductor recorded of a lane, gathered for the checks."""

import json

from engine.conduct.ledger import Ledger
from engine.conduct.rules.state import Lane, Progress, Run
from engine.config.model import Stage
from engine.lane.documents import Filing, Handoff
from engine.plan.model import CiSignal
from engine.verify.model import LaneEvidence


def started_lanes(state: Run) -> list[Lane]:
    unstarted = (Progress.PENDING, Progress.REPROBING, Progress.SKIPPED)
    return [lane for lane in state.lanes.values() if lane.progress not in unstarted]


def evidence_of(ledger: Ledger, lane: Lane, *, with_filings: bool = True) -> LaneEvidence:
    db, key, places = ledger.store.db, (ledger.run, lane.fleet), ledger.places.lane(lane.fleet)
    gates = db.execute(
        "SELECT delivered, items, member FROM gates WHERE run = ? AND fleet = ? ORDER BY id", key
    ).fetchall()
    answers = [json.loads(delivered) for delivered, _, _ in gates if delivered]
    approved = dict.fromkeys(item for answer in answers for item in answer["items"])
    shown = dict.fromkeys(item["id"] for delivered, items, _ in gates if delivered for item in json.loads(items))
    offered_items = any(items != "[]" for _, items, _ in gates)
    handoffs = db.execute("SELECT body FROM handoffs WHERE run = ? AND fleet = ? ORDER BY rowid", key).fetchall()
    filings = db.execute("SELECT body FROM raised WHERE run = ? AND fleet = ? ORDER BY id", key) if with_filings else ()
    return LaneEvidence(
        run=ledger.run,
        fleet=ledger.setup.config.fleet(lane.fleet),
        folder=places.folder,
        worktree=places.worktree,
        workspace=places.workspace,
        branch_prefix=places.branch_prefix,
        started_at=lane.started_at or 0.0,
        ending=lane.ending,
        ending_detail=lane.ending_detail,
        approved=list(approved) if offered_items else None,
        declined=[item for item in shown if item not in approved],
        pins={item: commit for answer in answers for item, commit in answer["pins"].items()},
        unanswered_gates=sum(not delivered and member not in lane.retired for delivered, _, member in gates),
        handoffs=[Handoff.model_validate_json(row[0]) for row in handoffs],
        filings=[Filing.model_validate_json(row[0]) for row in filings],
        slot_before_done=not lane.done_without_slot,
        slots_granted=lane.peak_slots,
        concurrency=lane.concurrency,
        degraded=ledger.plan.ci_signal is CiSignal.RED and lane.stage is not Stage.TRUST,
    )


def unanswered_questions(ledger: Ledger, lane: Lane) -> list[str]:
    query = "SELECT text, member FROM gates WHERE run = ? AND fleet = ? AND answer IS NULL ORDER BY id"
    rows = ledger.store.db.execute(query, (ledger.run, lane.fleet))
    return [text for text, member in rows if member not in lane.retired]
