"""Which fleets run, and in which wave: the cap, then the deferrals that contention asks for."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from engine.config.model import Stage
from engine.plan.model import Exclusion, Reason
from engine.plan.queues import Candidate
from engine.plan.waves import OFF_THE_SPINE, WAVES
from engine.text import count

Partners = Mapping[str, Set[str]]


class Schedule(NamedTuple):
    lanes: list[Candidate]
    """By wave, then roster order."""
    waves: dict[str, int]
    shed: list[Exclusion]
    over_cap: str | None

    @property
    def emits_branches(self) -> bool:
        return any(lane.emits_branches for lane in self.lanes)


def schedule(fleets: Sequence[Candidate], cap: int, partners: Partners) -> Schedule:
    """Place `fleets`, which are in roster order. When a deferral sheds one, the cap is applied again without it."""
    standing = {fleet.name: fleet for fleet in fleets}
    sheddable = shedding_order(fleets)
    deferred = []
    while True:
        capped = {fleet.name: fleet for fleet in sheddable[: max(len(standing) - cap, 0)]}
        lanes = [fleet for name, fleet in standing.items() if name not in capped]
        waves, unplaced = place(lanes, partners)
        if not unplaced:
            break
        deferred.append(_shed_by_deferral(unplaced, waves, partners))
        del standing[unplaced.name]
        sheddable = [fleet for fleet in sheddable if fleet is not unplaced]
    shed = [_shed_by_the_cap(fleet, cap) for fleet in capped.values()] + deferred
    return Schedule(sorted(lanes, key=lambda lane: waves[lane.name]), waves, shed, over_cap(lanes, cap))


def shedding_order(fleets: Sequence[Candidate]) -> list[Candidate]:
    """Sweeps and measure fleets of known depth, the lowest first, ties to the later in the roster."""
    sheddable = [fleet for fleet in reversed(fleets) if fleet.stage in OFF_THE_SPINE and fleet.depth is not None]
    return sorted(sheddable, key=lambda fleet: fleet.depth or 0)


def place(lanes: Sequence[Candidate], partners: Partners) -> tuple[dict[str, int], Candidate | None]:
    """Each lane's wave, up to the first sweep whose deferral would reach the lander's wave; and that sweep.

    Only sweeps move: each goes to the first wave from its own that holds no partner and no measure lane.
    """
    waves: dict[str, int] = {}
    open_waves: dict[int, set[str]] = {wave: set() for wave in range(WAVES[Stage.SWEEP], WAVES[Stage.LAND])}
    sweeps = [lane for lane in lanes if lane.fleet.stage is Stage.SWEEP]
    for lane in (lane for lane in lanes if lane.fleet.stage is not Stage.SWEEP):
        waves[lane.name] = WAVES[lane.stage]
        open_waves.get(waves[lane.name], set()).add(lane.name)
        if lane.stage is Stage.MEASURE:
            del open_waves[waves[lane.name]]
    for sweep in sweeps:
        name = sweep.name
        wave = next((wave for wave, held in open_waves.items() if held.isdisjoint(partners[name])), None)
        if wave is None:
            return waves, sweep
        waves[name] = wave
        open_waves[wave].add(name)
    return waves, None


def over_cap(lanes: Sequence[Candidate], cap: int) -> str | None:
    """The arithmetic, if what may not be shed still exceeds the cap."""
    if len(lanes) <= cap:
        return None
    kept: dict[str, list[str]] = {}
    for lane in lanes:
        kept.setdefault(_why_never_shed(lane), []).append(lane.name)
    terms = " + ".join(f"{len(names)} {why} ({', '.join(names)})" for why, names in kept.items())
    return f"{terms} = {count(len(lanes), 'fleet')} that the cap never sheds, {len(lanes) - cap} over the cap of {cap}."


def _why_never_shed(lane: Candidate) -> str:
    if lane.stage in OFF_THE_SPINE:
        return "of unknown depth"
    return lane.stage.value if lane.stage in (Stage.TRUST, Stage.LAND) else "on the spine"


def _shed_by_the_cap(fleet: Candidate, cap: int) -> Exclusion:
    detail = f"the shallowest sweep or measure fleets are shed for the cap of {cap}; its depth is {fleet.depth}"
    return fleet.excluded(Reason.CAP, detail)


def _shed_by_deferral(sweep: Candidate, waves: Mapping[str, int], partners: Partners) -> Exclusion:
    blockers = {wave: name for name, wave in waves.items() if name in partners[sweep.name]}
    tried = range(WAVES[Stage.SWEEP], WAVES[Stage.LAND])
    held = ", ".join(f"{blockers.get(wave, 'the measure lane')} in wave {wave}" for wave in tried)
    return sweep.excluded(Reason.DEFERRAL, f"it cannot run beside {held}, and the next wave is the lander's")
