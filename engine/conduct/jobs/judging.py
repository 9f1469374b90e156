"""Verifying lanes and auditing merges, one at a time."""

import time

from engine.conduct.jobs.desk import Desk
from engine.conduct.jobs.evidence import evidence_of, started_lanes
from engine.conduct.ledger import dump
from engine.conduct.rules import effects, events
from engine.conduct.rules.state import Lane, Run
from engine.report.history import remember_lane
from engine.verify.audit import audit_merges
from engine.verify.baseline import Baseline
from engine.verify.lanes import not_verified, verify_lane, with_audit
from engine.verify.model import Audit, LaneResult


def verify(desk: Desk, job: effects.Verify) -> events.Verified:
    closed_by = time.monotonic()
    with desk.shared.judging:
        state = desk.state()
        lane = state.lanes[job.fleet]
        began, found = desk.shared.last_audit
        if began < closed_by:  # otherwise lanes that end together share one
            found = _audit(desk, state)
        result = verify_lane(desk.need("baseline", Baseline), evidence_of(desk, lane), found)
        return events.Verified(judgement=_keep(desk, lane, result), violations=found.violations)


def could_not_verify(desk: Desk, job: effects.Verify, why: str) -> events.Verified:
    lane = desk.state().lanes[job.fleet]
    return events.Verified(judgement=_keep(desk, lane, not_verified(evidence_of(desk, lane), why)))


def audit(desk: Desk, _: effects.AuditMerges) -> events.Audited:
    """A later audit can change an earlier verdict, either way."""
    with desk.shared.judging:
        state = desk.state()
        found = _audit(desk, state)
        desk.put("audit", dump(found))
        judgements = []
        for fleet, result in desk.by_fleet("result", LaneResult).items():
            revised = with_audit(result, found)
            judgements.append(_judgement(result) if revised == result else _keep(desk, state.lanes[fleet], revised))
        return events.Audited(judgements=judgements, violations=found.violations)


def could_not_audit(desk: Desk, _: effects.AuditMerges, why: str) -> events.Audited:
    """Each lane keeps the verdict of its own audit. The report says so unless a later one is made."""
    desk.note(said := f"A merge audit between waves could not be made: {why}")
    desk.put("audit", dump(Audit(notes=[said])))
    return events.Audited()


def _audit(desk: Desk, state: Run) -> Audit:
    began = time.monotonic()
    evidence = [evidence_of(desk, lane, with_filings=False) for lane in started_lanes(state)]
    found = audit_merges(desk.need("baseline", Baseline), evidence, desk.setup.config.generates, state.exempt)
    desk.shared.last_audit = (began, found)
    return found


def _keep(desk: Desk, lane: Lane, result: LaneResult) -> events.Judgement:
    with desk.store.transaction():
        desk.put("result", dump(result), lane.fleet)
        remember_lane(desk.store, desk.repo, desk.run, lane.wave, result, desk.setup.base_branch)
    return _judgement(result)


def _judgement(result: LaneResult) -> events.Judgement:
    return events.Judgement(result.fleet, result.verdict, result.reason)
