"""The run's one report, from what the conductor recorded."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from engine.hosts.git.repository import Repository
from engine.plan.model import Exclusion, PlannedLane, Reason
from engine.report.filings import Filings, report_filings
from engine.report.history import remember_lane
from engine.report.merge_order import merge_order
from engine.report.model import Accounting, LaneFacts, LaneRow, Outcome, Report, RunFacts, Span
from engine.store.database import Store
from engine.text import count
from engine.verify.model import LaneResult, Verdict

_NOTHING_TO_DO = {Reason.EMPTY, Reason.MISSING, Reason.NOT_SELECTED}
_CUT_SHORT = {Reason.WALL_CLOCK, Reason.STOPPED}
_UNFINISHED = {Verdict.REJECTED, Verdict.PARKED, Verdict.UNVERIFIABLE}


def build_report(store: Store, facts: RunFacts) -> Report:
    """Every planned lane gets a row. Its refs and filings are remembered for later runs; a second call does no harm."""
    started = {lane.result.fleet: lane for lane in facts.lanes}
    for lane in facts.lanes:
        remember_lane(store, facts.repo, facts.run, lane.wave, lane.result, facts.base_branch)
    unstarted = _unstarted(facts)
    lanes = [started.get(lane.fleet) or _unscheduled(lane, unstarted[lane.fleet]) for lane in facts.plan.lanes]
    rows = [_row(lane, planned.concurrency) for lane, planned in zip(lanes, facts.plan.lanes, strict=True)]
    excluded = [*facts.plan.excluded, *unstarted.values()]
    filings = report_filings(store, facts, lanes)
    order = merge_order(store, Repository(facts.root, facts.repo), facts.base_branch, facts.config)
    return Report(
        **facts.model_dump(include={"run", "root", "base_branch", "base", "authorized_at", "ended_at"}),
        outcome=Outcome.VIOLATION if facts.violations else _outcome([lane.result for lane in facts.lanes], excluded),
        ci_signal=facts.plan.ci_signal,
        lanes=rows,
        filings=filings.rows,
        merge_order=order.refs,
        budget=_accounting(facts),
        excluded=excluded,
        violations=facts.violations,
        assumptions=list(dict.fromkeys([*_assumptions(facts, filings), *order.notes, *facts.notes])),
    )


def _unstarted(facts: RunFacts) -> dict[str, Exclusion]:
    started = {lane.result.fleet for lane in facts.lanes}
    given = {exclusion.fleet: exclusion for exclusion in facts.unstarted}
    return {
        name: given.get(name) or Exclusion(fleet=name, reason=Reason.STOPPED, detail="the run ended before its wave")
        for lane in facts.plan.lanes
        if (name := lane.fleet) not in started
    }


def _unscheduled(lane: PlannedLane, why: Exclusion) -> LaneFacts:
    result = LaneResult(fleet=lane.fleet, verdict=Verdict.UNSCHEDULED, reason=f"{why.reason}: {why.detail}")
    return LaneFacts(result=result, wave=lane.wave)


def _row(lane: LaneFacts, concurrency: int) -> LaneRow:
    return LaneRow(
        fleet=lane.result.fleet,
        wave=lane.wave,
        verdict=lane.result.verdict,
        reason=lane.result.reason,
        degraded=lane.result.degraded,
        emissions=lane.result.emissions,
        concurrency=concurrency,
        peak_slots=_peak_slots(lane.timeline),
        slot_seconds=_slot_seconds(lane.timeline),
        parked_forks=lane.parked_forks,
        ran_without=lane.ran_without,
        checks=lane.result.checks,
        records=lane.handoffs,
        timeline=lane.timeline,
        worktree=lane.worktree,
    )


def _outcome(results: Sequence[LaneResult], excluded: Sequence[Exclusion]) -> Outcome:
    """Absent is not empty: a run is quiet only if its queues were read."""
    verdicts, reasons = {result.verdict for result in results}, {exclusion.reason for exclusion in excluded}
    if verdicts & _UNFINISHED or reasons & _CUT_SHORT:
        return Outcome.PARTIAL
    if verdicts <= {Verdict.QUIET} and reasons <= _NOTHING_TO_DO:
        return Outcome.QUIET
    return Outcome.COMPLETE if verdicts else Outcome.PARTIAL


def _accounting(facts: RunFacts) -> Accounting:
    spans = [span for lane in facts.lanes for span in lane.timeline]
    return Accounting(
        **facts.plan.budget.model_dump(),
        elapsed_s=max(facts.ended_at - facts.authorized_at, 0),
        fleets_run=len(facts.lanes),
        peak_slots=_peak_slots(spans),
        slot_seconds=_slot_seconds(spans),
    )


def _peak_slots(spans: Sequence[Span]) -> int:
    """A slot that is returned and granted again at one instant is one slot."""
    changes = sorted(change for span in spans for change in ((span.start, span.slots), (span.end, -span.slots)))
    return max([*accumulate((slots for _, slots in changes), initial=0), *(span.slots for span in spans)])


def _slot_seconds(spans: Iterable[Span]) -> float:
    return sum((span.end - span.start) * span.slots for span in spans)


def _assumptions(facts: RunFacts, filings: Filings) -> list[str]:
    notes = [*facts.plan.assumptions, *facts.plan.warnings]
    notes += [
        f"{lane.result.fleet} ran without {', '.join(lane.ran_without)}." for lane in facts.lanes if lane.ran_without
    ]
    if facts.lanes:
        notes.append("Allocations were enforced at dispatch and not verified: no artifact records peak concurrency.")
    if filings.rows:
        notes.append("This run's filings are the next run's intake; none was acted on or closed.")
    if filings.dismissed:
        notes.append(f"Left out as dismissed: {count(filings.dismissed, 'filing')}.")
    return notes
