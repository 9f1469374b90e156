"""Never merge: a violation halts the run until the operator stops it or says that the merge was theirs."""

from engine.conduct.rules import events
from engine.conduct.rules.effects import Effects, Note, Notify
from engine.conduct.rules.state import Phase, Run
from engine.errors import UserError
from engine.verify.model import Violation


def halt_on(run: Run, violations: list[Violation]) -> Effects:
    for violation in violations:
        if not any(_covers(known, violation) for known in (*run.violations, *run.lifted)):
            run.violations.append(violation)
            run.phase, run.last_call = Phase.HALTED, False
            yield Note(f"halted the run: {violation.detail}", violation.fleet)
            yield Notify(f"The run is halted: work of {violation.fleet} reached the base branch")


def audited(run: Run, event: events.Audited) -> Effects:
    run.auditing = False
    for judgement in event.judgements:
        lane = run.lanes[judgement.fleet]
        lane.verdict, lane.reason = judgement.verdict, judgement.reason
    yield from halt_on(run, event.violations)


def merged_by_me(run: Run, _: events.MergedByMe) -> Effects:
    """Exempts the commits that the halt named, and no others."""
    if run.phase is not Phase.HALTED or run.reporting:
        raise UserError("The run is not halted.")
    run.lifted += run.violations
    run.violations, run.phase, run.audited = [], Phase.DISPATCH, False
    yield Note("The operator said that the merge was theirs")


def _covers(known: Violation, found: Violation) -> bool:
    return known.fleet == found.fleet and set(found.commits) <= set(known.commits)
