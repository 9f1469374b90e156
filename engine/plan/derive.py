"""The plan: a pure function of the roster, the probes and the operator's choices."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from engine.config.model import Fleet, Stage
from engine.errors import UserError
from engine.plan import forks, remarks
from engine.plan.allocation import allocate
from engine.plan.choices import checked
from engine.plan.contention import conflict_graph, contention_map, merge_order
from engine.plan.model import (
    CI_TRUST,
    MEANINGS,
    NONE_INSTALLED,
    REPROBE,
    SKIP,
    Choices,
    Exclusion,
    Fork,
    Plan,
    PlanBudget,
    PlannedLane,
    Probe,
    Reason,
)
from engine.plan.queues import Candidate, candidates, ci_signal, in_stage, out_of_the_running
from engine.plan.schedule import Partners, Schedule, schedule
from engine.plan.waves import dependencies


def derive(roster: Sequence[Fleet], probes: Mapping[str, Probe], choices: Choices) -> Plan:
    """Every fleet ends as a lane or an exclusion. Never raises.

    Unanswered `depth` and `reprobe` forks follow their recommendation; an unanswered `ci-trust` changes nothing.
    """
    fleets = candidates(roster, probes)
    graph = conflict_graph(fleets)
    partners = {fleet.name: set(graph[fleet.name]) for fleet in fleets}
    selection = _Selection(fleets, choices, partners)
    placed = selection.decide()
    return Plan(
        budget=PlanBudget(**choices.budget.model_dump()),
        lanes=_lanes(placed, partners, choices.budget.slots),
        excluded=[selection.excluded[fleet.name] for fleet in fleets if fleet.name not in placed.waves],
        contention=contention_map(placed.lanes, placed.waves, graph),
        merge_order=merge_order(placed.lanes),
        forks=selection.asked,
        ci_signal=ci_signal(fleets),
        warnings=remarks.warnings(fleets, placed.lanes),
        assumptions=[remarks.ci_state(fleets)],
        over_cap=placed.over_cap,
    )


def with_defaults(roster: Sequence[Fleet], probes: Mapping[str, Probe], choices: Choices) -> Choices:
    """`choices` with each unanswered fork taking its recommendation."""
    # One answer can raise or withdraw the forks after it, so `ci-trust`, which always comes first, is settled first.
    while unanswered := [fork for fork in derive(roster, probes, choices).forks if fork.answer is None]:
        taken = unanswered[:1] if unanswered[0].id == CI_TRUST else unanswered
        choices = choices.model_copy(update={"forks": choices.forks | {fork.id: fork.recommended for fork in taken}})
    return choices


def authorized_plan(roster: Sequence[Fleet], probes: Mapping[str, Probe], choices: Choices) -> Plan:
    """The plan to freeze, with the defaults that it took among its assumptions. Raises UserError if it cannot be."""
    given = checked(roster, probes, choices)
    if remarks.none_installed(candidates(roster, probes)):
        raise UserError(NONE_INSTALLED, "`fleet-command doctor` says what each fleet lacks.")
    plan = derive(roster, probes, with_defaults(roster, probes, given))
    if plan.over_cap:
        raise UserError(f"The plan is over the cap: {plan.over_cap}", "Trim a fleet, or raise --max-fleets.")
    defaults = [
        f"Default taken: {fork.id} = {fork.recommended} ({MEANINGS[fork.recommended]})."
        for fork in plan.forks
        if fork.id not in given.forks
    ]
    return plan.model_copy(update={"assumptions": [*defaults, *plan.assumptions]})


@dataclass
class _Selection:
    """The steps that narrow the roster, in their order, and what each asked and left out."""

    fleets: list[Candidate]
    choices: Choices
    partners: Partners
    excluded: dict[str, Exclusion] = field(default_factory=dict)
    asked: list[Fork] = field(default_factory=list)

    def decide(self) -> Schedule:
        self._exclude(out_of_the_running(self.fleets, self.choices))
        ci_answer = self._ask_ci_trust()
        self._exclude(forks.dropped_for_ci(self._standing(), ci_answer))
        self._ask_depths()
        placed = self._ask_reprobe(self._schedule(self._standing()), ci_answer)
        self._exclude(placed.shed)
        return placed

    def _ask_ci_trust(self) -> str | None:
        trust = in_stage(self.fleets, Stage.TRUST)
        if not trust or not trust.depth:
            return None
        self.asked.append(forks.ci_trust_fork(trust, self.choices.forks, scheduled=trust.name not in self.excluded))
        return self.asked[-1].answer

    def _ask_depths(self) -> None:
        for fleet in self._standing():
            if fleet.depth is None:
                self.asked.append(forks.depth_fork(fleet, self.choices.forks))
                if forks.applied(self.asked[-1]) == SKIP:
                    self._exclude([fleet.excluded(Reason.UNKNOWN_DEPTH, fleet.why_unknown)])

    def _ask_reprobe(self, without: Schedule, ci_answer: str | None) -> Schedule:
        lander = in_stage(self.fleets, Stage.LAND)
        idle = lander and lander.name in self.excluded and self.excluded[lander.name].reason is Reason.EMPTY
        if not lander or not idle or not without.emits_branches or forks.dropped_for_ci([lander], ci_answer):
            return without
        placed = self._schedule([*self._standing(), lander])
        fits = placed.emits_branches and bool(without.over_cap or not placed.over_cap)
        self.asked.append(forks.reprobe_fork(lander, self.choices.forks, fits=fits))
        return placed if forks.applied(self.asked[-1]) == REPROBE else without

    def _schedule(self, fleets: list[Candidate]) -> Schedule:
        return schedule(fleets, self.choices.budget.max_fleets, self.partners)

    def _standing(self) -> list[Candidate]:
        return [fleet for fleet in self.fleets if fleet.name not in self.excluded]

    def _exclude(self, exclusions: Iterable[Exclusion]) -> None:
        self.excluded |= {exclusion.fleet: exclusion for exclusion in exclusions}


def _lanes(placed: Schedule, partners: Partners, slots: int) -> list[PlannedLane]:
    after = dependencies(placed.lanes)
    names = [lane.name for lane in placed.lanes]
    allocation: dict[str, int] = {}
    for _, wave in groupby(placed.lanes, key=lambda lane: placed.waves[lane.name]):
        allocation |= allocate(list(wave), slots)
    return [
        PlannedLane(
            fleet=lane.name,
            stage=lane.stage,
            wave=placed.waves[lane.name],
            depth=lane.depth or None,  # only a lander that waits for its re-probe is scheduled with none
            concurrency=allocation[lane.name],
            after=after[lane.stage],
            serialized_with=list(filter(partners[lane.name].__contains__, names)),
            reprobe=lane.depth == 0,
        )
        for lane in placed.lanes
    ]
