"""Checking what the operator typed against the roster and the forks."""

from collections.abc import Collection, Mapping, Sequence

from engine.config.model import Fleet, Stage
from engine.errors import BAD_USAGE, UserError, nearest
from engine.plan.forks import ci_trust_fork, depth_fork, reprobe_fork
from engine.plan.model import Choices, Fork, Probe
from engine.plan.queues import Candidate, candidates


def fleets_named(roster: Sequence[Fleet], names: Sequence[str]) -> list[str]:
    """`names` as the roster spells them, in any letter case. Raises UserError for one that it lacks."""
    known = [fleet.name for fleet in roster]
    return list(dict.fromkeys(_spelled(name, known, "The roster has no fleet") for name in names))


def checked(roster: Sequence[Fleet], probes: Mapping[str, Probe], choices: Choices) -> Choices:
    """`choices` in the plan's own spelling. An answer to a fork that another choice made moot is no error."""
    forks = {fork.id: fork for fleet in candidates(roster, probes) if (fork := _possible_fork(fleet))}
    answers = {}
    for typed, option in choices.forks.items():
        fork = forks[_spelled(typed, forks, "The plan has no fork")]
        answers[fork.id] = _spelled(option, fork.options, f"The fork {fork.id} has no option")
    selected = None if choices.selected is None else fleets_named(roster, choices.selected)
    return Choices(budget=choices.budget, selected=selected, trims=fleets_named(roster, choices.trims), forks=answers)


def _possible_fork(fleet: Candidate) -> Fork | None:
    if fleet.depth is None:
        return depth_fork(fleet, {})
    if fleet.stage is Stage.TRUST and fleet.depth:
        return ci_trust_fork(fleet, {})
    return reprobe_fork(fleet, {}) if fleet.stage is Stage.LAND and not fleet.depth else None


def _spelled(typed: str, valid: Collection[str], refusal: str) -> str:
    if typed in valid:
        return typed
    if found := next((name for name in valid if name.casefold() == typed.strip().casefold()), None):
        return found
    raise UserError(f"{refusal} {typed!r}.", nearest(typed, list(valid)), exit_code=BAD_USAGE)
