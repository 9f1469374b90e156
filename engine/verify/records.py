"""The `verdicts` check: the lane ended in order, and has a record for each item that the human approved."""

from collections.abc import Iterator

from engine.lane.documents import Status
from engine.text import count, some_of
from engine.verify.model import Check, Ending, LaneEvidence, Result
from engine.verify.wording import quoted

NAME = "verdicts"

_NO_RECORDS = "It said done and left no records."
_DISORDERLY = {Ending.EXITED: "It exited without `lane done`", Ending.ABANDONED: "The operator abandoned it"}


def check_verdicts(lane: LaneEvidence, has_commits: bool) -> Check:
    if fault := ending_fault(lane) or next(_record_faults(lane, has_commits), None):
        return Check(name=NAME, result=Result.FAILED, detail=fault)
    records = count(len(lane.handoffs), "record") if lane.handoffs else count(len(lane.filings), "filing")
    if lane.approved is None:
        detail = f"It has {records}. It presented no gate items, so coverage is assumed."
    else:
        detail = f"It has {records} for {count(len(set(lane.approved)), 'approved item')}."
    return Check(name=NAME, result=Result.PASSED, detail=detail)


def ending_fault(lane: LaneEvidence) -> str | None:
    if lane.ending in _DISORDERLY:
        detail = lane.ending_detail.strip().rstrip(".")
        return _DISORDERLY[lane.ending] + (f" ({detail})." if detail else ".")
    if lane.unanswered_gates:
        return f"It said done with {count(lane.unanswered_gates, 'gate')} unanswered."
    return None


def _record_faults(lane: LaneEvidence, has_commits: bool) -> Iterator[str]:
    recorded = {record.item for record in lane.handoffs}
    done = [record for record in lane.handoffs if record.status is Status.DONE]
    only_files = bool(lane.filings) and not lane.approved and not has_commits
    if not recorded and not only_files:
        why = "the human approved items" if lane.approved else "it made commits"
        yield f"It said it was quiet, but {why} and it left no records." if lane.ending is Ending.QUIET else _NO_RECORDS
    if missing := [quoted(item) for item in dict.fromkeys(lane.approved or []) if item not in recorded]:
        yield f"It left no record for {count(len(missing), 'approved item')}: {some_of(missing)}."
    declined = set(lane.declined) - set(lane.approved or [])
    if unasked := [quoted(record.item) for record in done if record.item in declined]:
        yield f"It did {count(len(unasked), 'item')} that the human left unticked: {some_of(unasked)}."
    if bare := [quoted(record.item) for record in done if not record.evidence]:
        yield f"It gave no evidence for {count(len(bare), 'done item')}: {some_of(bare)}."
    if done and not lane.slot_before_done:
        yield "It worked without admission: an item was done before any slot was granted."
