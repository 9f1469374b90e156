"""A lane's verdict, made only from its checks."""

from engine.lane.documents import Status
from engine.text import count
from engine.verify import artifacts, handover, records, references
from engine.verify.baseline import Baseline
from engine.verify.model import Audit, Check, Ending, LaneEvidence, LaneResult, Result, Verdict
from engine.verify.wording import first_of
from engine.verify.work import Work, read_work

NOTHING_MERGED = "nothing-merged"

_GRAVEST_FIRST = (NOTHING_MERGED, records.NAME, references.NAME, artifacts.NAME)
_OWES_NOTHING = {
    Verdict.QUIET: "It had nothing to do: no item was approved and it made no commits.",
    Verdict.PARKED: "It was parked when the run ended.",
}
_ALL_OS_CI = Check(name="all-os-ci", result=Result.NOT_APPLICABLE, detail="The conductor emits no code of its own.")


def verify_lane(baseline: Baseline, lane: LaneEvidence, audit: Audit) -> LaneResult:
    """Check a lane that has ended, given an audit made since. Its file artifacts are copied into its folder."""
    work = read_work(baseline, lane)
    citations = references.resolve(work)
    emissions = artifacts.find_emissions(work, citations, audit)
    if_sound = _if_sound(work)
    if why := _OWES_NOTHING.get(if_sound):
        names = (artifacts.NAME, records.NAME, references.NAME)
        of_evidence = [Check(name=name, result=Result.NOT_APPLICABLE, detail=why) for name in names]
    else:
        of_evidence = [
            artifacts.check_artifact(work, emissions, citations, audit),
            records.check_verdicts(lane, work.has_commits),
            references.check_references(work, citations),
        ]
    checks = [*of_evidence, _nothing_merged(lane.fleet.name, audit), _within_allocation(lane), _ALL_OS_CI]
    verdict, reason = verdict_from(checks, if_sound)
    return LaneResult(
        fleet=lane.fleet.name,
        verdict=verdict,
        reason=reason,
        degraded=lane.degraded,
        checks=checks,
        emissions=emissions,
        mergeable=handover.find_mergeable(work, citations),
        numbers=handover.numbers_taken(work, emissions),
        if_sound=if_sound,
    )


def not_verified(lane: LaneEvidence, why: str) -> LaneResult:
    """The result when the checks themselves broke down. None is dropped, and a later audit can still reject it."""
    detail = f"The checks could not be made: {why}"
    names = (artifacts.NAME, records.NAME, references.NAME, NOTHING_MERGED)
    checks = [
        *(Check(name=name, result=Result.UNCHECKED, detail=detail) for name in names),
        _within_allocation(lane),
        _ALL_OS_CI,
    ]
    verdict, reason = verdict_from(checks, Verdict.VERIFIED)
    return LaneResult(fleet=lane.fleet.name, verdict=verdict, reason=reason, degraded=lane.degraded, checks=checks)


def with_audit(result: LaneResult, audit: Audit) -> LaneResult:
    """`result` under a later audit, which may find a violation, lift one, or reach a remote that was away."""
    later = _nothing_merged(result.fleet, audit)
    earlier = next((check for check in result.checks if check.name == NOTHING_MERGED), later)
    # A lane that was audited in full after it ended has done nothing since.
    if earlier == later or (earlier.result is Result.PASSED and later.result is Result.UNCHECKED):
        return result
    checks = [later if check is earlier else check for check in result.checks]
    verdict, reason = verdict_from(checks, result.if_sound)
    return result.model_copy(update={"checks": checks, "verdict": verdict, "reason": reason})


def verdict_from(checks: list[Check], if_sound: Verdict) -> tuple[Verdict, str]:
    """The verdict and its reason. No check that failed, or could not be made, ever counts as passed."""
    named = {check.name: check for check in checks}
    ranked = [named[name] for name in _GRAVEST_FIRST if name in named]
    if failed := [check for check in ranked if check.result is Result.FAILED]:
        return Verdict.REJECTED, failed[0].detail
    unchecked = [check for check in ranked if check.result is Result.UNCHECKED]
    if unchecked and if_sound is not Verdict.PARKED:
        return Verdict.UNVERIFIABLE, unchecked[0].detail
    return if_sound, named[artifacts.NAME].detail


def _if_sound(work: Work) -> Verdict:
    lane = work.lane
    if lane.ending is Ending.PARKED:
        return Verdict.PARKED
    worked = work.has_commits or lane.filings or any(record.status is Status.DONE for record in lane.handoffs)
    is_quiet = lane.ending is Ending.QUIET and not (lane.approved or worked or records.ending_fault(lane))
    return Verdict.QUIET if is_quiet else Verdict.VERIFIED


def _nothing_merged(fleet: str, audit: Audit) -> Check:
    if details := [violation.detail for violation in audit.violations if violation.fleet == fleet]:
        return Check(name=NOTHING_MERGED, result=Result.FAILED, detail=first_of(details))
    if fleet in audit.unchecked:
        return Check(name=NOTHING_MERGED, result=Result.UNCHECKED, detail=audit.unchecked[fleet])
    return Check(
        name=NOTHING_MERGED, result=Result.PASSED, detail="It put nothing on the base without the human's word."
    )


def _within_allocation(lane: LaneEvidence) -> Check:
    return Check(
        name="within-allocation",
        result=Result.ASSUMED,
        detail="Enforced at dispatch, as no artifact records peak concurrency. "
        f"It held at most {lane.slots_granted} of its {count(lane.concurrency, 'slot')}.",
    )
