"""The four laws, checked from what lanes and the operator can observe, never from the rules' own accounts."""

from collections import Counter

from engine.config.model import Stage


class Broken(AssertionError):
    pass


def require(holds, law):
    if not holds:
        raise Broken(law)


class Laws:
    def __init__(self, roster, plan):
        self.roster, self.plan = roster, plan
        self.lanes = {lane.fleet: lane for lane in plan.lanes}
        self.launches = Counter()
        self.answered, self.delivered = set(), set()
        self.halted = False
        self.merged, self.noticed = set(), set()

    def one_global_budget(self, lanes):
        held = {lane.fleet: max(lane.allocation if lane.admitted else 0, len(lane.work)) for lane in lanes}
        require(all(slots <= self.lanes[fleet].concurrency <= 2 for fleet, slots in held.items()), "budget: allocation")
        require(sum(held.values()) <= self.plan.budget.slots, "budget: pool")

    def serialized_pairs_stay_apart(self, lanes):
        flying = [self.lanes[lane.fleet] for lane in lanes if lane.in_flight]
        names = {lane.fleet for lane in flying}
        require(not any(names.intersection(lane.serialized_with) for lane in flying), "order: serialized pair")
        require(len(flying) < 2 or all(lane.stage is not Stage.MEASURE for lane in flying), "order: measure alone")

    def launched(self, launch, settled):
        """`settled` are the lanes that have been verified, skipped or parked."""
        lane = self.lanes[launch.fleet]
        require(launch.concurrency == lane.concurrency, "budget: launched without its allocation")
        require(not self.halted, "never merge: launched under a halt")
        if not launch.replaces:
            self.launches[lane.fleet] += 1
            require(self.launches[lane.fleet] == 1, "order: one pass")
            earlier = {other.fleet for other in self.plan.lanes if other.wave < lane.wave}
            require(earlier.union(lane.after) <= settled, "order: before its dependency")

    def granted(self):
        require(not self.halted, "never merge: granted under a halt")

    def answer_delivered(self, gate):
        require(gate in self.answered, "gates: answered by nobody")
        require(gate not in self.delivered, "gates: delivered twice")
        require(not self.halted, "never merge: delivered under a halt")
        self.delivered.add(gate)

    def reported(self, run):
        require(self.merged <= self.noticed, "never merge: a merge went unnoticed")
        require(all(lane.verdict for lane in run.lanes.values()), "accounting: a lane has no verdict")
        accounted = [*run.lanes, *(exclusion.fleet for exclusion in self.plan.excluded)]
        require(sorted(accounted) == sorted(fleet.name for fleet in self.roster), "accounting: a fleet is missing")
        skipped = {fleet for fleet, lane in run.lanes.items() if lane.skipped}
        require(skipped | set(self.launches) == set(run.lanes), "accounting: neither launched nor excluded")
        require(not run.asks and not run.gates, "accounting: something still waits")
        require(not any(lane.admission for lane in run.lanes.values()), "budget: a slot leaked")
