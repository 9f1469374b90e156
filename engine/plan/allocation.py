"""How many slots each lane of a wave may hold."""

from collections.abc import Sequence

from engine.limits import SLOTS_PER_FLEET
from engine.plan.queues import Candidate

_ASSUMED_DEPTH = 10


def allocate(wave: Sequence[Candidate], slots: int) -> dict[str, int]:
    """1 or 2 per lane, at most `slots` and at most its known depth, chosen so that the wave can fill the pool.

    A lane may be admitted with its whole allocation, and lanes of 2 would leave one slot of an odd pool idle; so
    there the shallowest get 1. A recipe takes one slot per item, which fills any gap, so it keeps its 2.
    """
    allocation = {lane.name: min(SLOTS_PER_FLEET, slots, lane.depth or SLOTS_PER_FLEET) for lane in wave}
    whole = [lane for lane in reversed(wave) if allocation[lane.name] == SLOTS_PER_FLEET and not lane.fleet.queue]
    if slots % SLOTS_PER_FLEET and whole and len(wave) > 1:
        whole.sort(key=_work)
        fewest = 1 if len(whole) == len(wave) else 0
        narrowed = _narrowed([_work(lane) for lane in whole], fewest, sum(map(_work, wave)) / slots)
        allocation |= {lane.name: 1 for lane in whole[:narrowed]}
    return allocation


def _work(lane: Candidate) -> int:
    return lane.depth or _ASSUMED_DEPTH


def _narrowed(depths: Sequence[int], fewest: int, full_pool: float) -> int:
    """How many of the shallowest should get one slot for the wave to end soonest; as few as will do."""

    def rounds(narrow: int) -> float:
        wide_in_turn = sum(depths[narrow:]) / SLOTS_PER_FLEET
        return max(full_pool, wide_in_turn, depths[narrow - 1] if narrow else 0)

    return min(range(fewest, len(depths) + 1), key=rounds)
