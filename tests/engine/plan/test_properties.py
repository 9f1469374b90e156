"""What holds of every plan, checked against plain restatements of the rules."""

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from engine.config.model import Budget, Fleet, Stage
from engine.plan.derive import derive, with_defaults
from engine.plan.model import Choices, Probe, QueueItem
from engine.plan.regions import overlaps

MOVABLE = (Stage.SWEEP, Stage.MEASURE)
PATHS = st.lists(st.sampled_from(["a", "a/b", "a/b/c", "a/bc", "ab", "d"]), max_size=2)


@st.composite
def situations(draw):
    singles = draw(st.lists(st.sampled_from([stage for stage in Stage if stage != "sweep"]), unique=True))
    roster, probes, forks = [], {}, {"ci-trust": draw(st.sampled_from(["", "ci-only", "degraded", "trim"]))}
    for number, stage in enumerate(draw(st.permutations(singles + ["sweep"] * draw(st.integers(0, 9))))):
        name = f"f{number}"
        emits = draw(st.sampled_from([["branches"], ["branches", "filings"], ["filings"]]))
        sequences = draw(st.sampled_from([[], [], ["adr"]]))
        roster.append(Fleet(name=name, stage=stage, emits=emits, sequences=sequences, leans_on_ci=number % 2))
        status = draw(st.sampled_from(["read"] * 7 + ["missing", "failed", "unprobed"]))
        depth = draw(st.sampled_from([5, 1, 2, 9, 0, None]))
        probes[name] = Probe(status=status, depth=depth, items=[QueueItem(id="1", paths=draw(PATHS))])
        forks[f"depth:{name}"] = draw(st.sampled_from(["", "schedule", "skip"]))
    budget = Budget(slots=draw(st.integers(1, 4)), max_fleets=draw(st.sampled_from([16, 8, 4, 1])))
    trims = draw(st.lists(st.sampled_from([f"f{number}" for number in range(12)]), max_size=2))
    return roster, probes, Choices(budget=budget, trims=trims, forks=forks)


def overlap(ones, others):
    return any(f"{a}/".startswith(f"{b}/") or f"{b}/".startswith(f"{a}/") for a in ones for b in others)


def collide(one, other, probes):
    both_branch = "branches" in one.emits and "branches" in other.emits
    in_region = both_branch and overlap(probes[one.name].items[0].paths, probes[other.name].items[0].paths)
    return in_region or bool(set(one.sequences) & set(other.sequences))


def every_fleet_is_accounted_for_once(plan, roster):
    assert sorted(each.fleet for each in plan.lanes + plan.excluded) == sorted(fleet.name for fleet in roster)


def no_wave_holds_an_edge_or_a_serialized_pair(plan, fleets, probes):
    for one, other in combinations(plan.lanes, 2):
        colliding = collide(fleets[one.fleet], fleets[other.fleet], probes)
        assert colliding == (one.fleet in other.serialized_with) == (other.fleet in one.serialized_with)
        assert one.wave <= other.wave and other.fleet not in one.after
        if one.wave == other.wave:
            assert not colliding and one.fleet not in other.after
            assert not {one.stage, other.stage} & {"measure", "land", "trust"}


def the_budget_holds(plan, fleets, probes):
    assert (len(plan.lanes) > plan.budget.max_fleets) == bool(plan.over_cap)
    for lane in plan.lanes:
        assert 1 <= lane.concurrency <= min(2, plan.budget.slots, lane.depth or 2)
    kept = [lane.depth for lane in plan.lanes if lane.stage in MOVABLE and lane.depth]
    assert not (plan.over_cap and kept)
    for shed in (left.fleet for left in plan.excluded if left.reason == "cap"):
        assert fleets[shed].stage in MOVABLE and len(plan.lanes) >= plan.budget.max_fleets
        assert probes[shed].depth <= min(kept, default=99)


def a_wave_can_fill_the_pool(plan):
    for wave in {lane.wave for lane in plan.lanes}:
        lanes = [lane for lane in plan.lanes if lane.wave == wave]
        if sum(min(2, lane.depth or 2) for lane in lanes) >= plan.budget.slots:
            together = {sum(lane.concurrency for lane in some) for n in range(5) for some in combinations(lanes, n)}
            assert plan.budget.slots in together


@settings(max_examples=200)
@given(situations())
def test_the_laws_hold_of_every_plan(situation):
    roster, probes, choices = situation
    fleets = {fleet.name: fleet for fleet in roster}
    answered = derive(roster, probes, with_defaults(roster, probes, choices))
    assert all(fork.answer in fork.options for fork in answered.forks)
    for plan in (derive(roster, probes, choices), answered):
        every_fleet_is_accounted_for_once(plan, roster)
        no_wave_holds_an_edge_or_a_serialized_pair(plan, fleets, probes)
        the_budget_holds(plan, fleets, probes)
        a_wave_can_fill_the_pool(plan)
        assert not {lane.fleet for lane in plan.lanes} & set(choices.trims)


@given(st.lists(PATHS, max_size=6))
def test_overlaps_agree_with_comparing_every_pair(regions):
    expected = {(i, j) for i, j in combinations(range(len(regions)), 2) if overlap(regions[i], regions[j])}
    found = overlaps(regions)
    assert set(found) == expected
    assert all(overlap([path], regions[i]) and overlap([path], regions[j]) for (i, j), (path, _) in found.items())
