"""The run-level decisions that the plan puts to the operator, each with a recommendation."""

from collections.abc import Mapping, Sequence

from engine.config.model import Stage
from engine.plan.model import CI_ONLY, CI_TRUST, DEGRADED, REPROBE, SCHEDULE, SKIP, TRIM, Exclusion, Fork, Reason
from engine.plan.queues import Candidate
from engine.plan.waves import OFF_THE_SPINE
from engine.text import count

_NAMED = 5


def ci_trust_fork(trust: Candidate, answers: Mapping[str, str], *, scheduled: bool = True) -> Fork:
    """Running the trust fleet alone is recommended only if it will run and can fix what it finds."""
    question = f"CI is red ({red_checks(trust)}). How should the run go on?"
    options = [CI_ONLY, DEGRADED, TRIM] if scheduled and trust.emits_branches else [DEGRADED, CI_ONLY, TRIM]
    return _fork(CI_TRUST, question, options, answers)


def depth_fork(fleet: Candidate, answers: Mapping[str, str]) -> Fork:
    question = f"The depth of {fleet.name} is unknown ({fleet.why_unknown}). Run it?"
    options = [SKIP, SCHEDULE] if fleet.stage in OFF_THE_SPINE else [SCHEDULE, SKIP]
    return _fork(f"depth:{fleet.name}", question, options, answers)


def reprobe_fork(lander: Candidate, answers: Mapping[str, str], *, fits: bool = True) -> Fork:
    """`fits` is false when, under the cap, the lander would take the place of the lanes that it is to land."""
    question = f"{lander.name} has nothing to land yet, but lanes will emit branches. Look again at its wave?"
    return _fork(f"reprobe:{lander.name}", question, [REPROBE, SKIP] if fits else [SKIP, REPROBE], answers)


def applied(fork: Fork) -> str:
    """The answer, or the recommendation while there is none."""
    return fork.answer or fork.recommended


def red_checks(trust: Candidate) -> str:
    names = [item.title or item.id for item in trust.probe.items[:_NAMED]]
    rest = (trust.depth or 0) - len(names)
    if not names:
        return f"{trust.name} found {count(rest, 'red check')}"
    return ", ".join(names) + (f" and {rest} more" if rest > 0 else "")


def dropped_for_ci(fleets: Sequence[Candidate], answer: str | None) -> list[Exclusion]:
    """What the answer to `ci-trust` leaves out. Unanswered, it changes nothing."""
    downstream = [fleet for fleet in fleets if fleet.stage is not Stage.TRUST]
    if answer == CI_ONLY:
        return [fleet.excluded(Reason.CI_TRUST, "CI is red, and the trust fleet runs alone") for fleet in downstream]
    leaning = [fleet for fleet in downstream if fleet.fleet.leans_on_ci and answer == TRIM]
    return [fleet.excluded(Reason.CI_TRUST, "CI is red, and it leans on CI") for fleet in leaning]


def _fork(fork_id: str, question: str, options: list[str], answers: Mapping[str, str]) -> Fork:
    answer = answers.get(fork_id)
    return Fork(
        id=fork_id,
        question=question,
        options=options,
        recommended=options[0],
        answer=answer if answer in options else None,
    )
