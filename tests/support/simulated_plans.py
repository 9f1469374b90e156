"""Random rosters, planned by the real planner."""

from engine.config.model import Budget, Fleet, Stage
from engine.plan.derive import authorized_plan
from engine.plan.model import Choices, Probe, ProbeStatus

REGIONS = ["src", "src/a", "src/b", "docs", "lib", "lib/x", "tests"]


def random_roster(random):
    stages = [stage for stage in Stage if stage is not Stage.SWEEP and random.random() < 0.45]
    stages += [Stage.SWEEP] * random.randint(1, 6)
    random.shuffle(stages)
    return [
        Fleet(
            name=f"{stage}-{number}",
            stage=stage,
            command="true",
            report_only=True,
            emits=["lands" if stage is Stage.LAND else random.choice(["branches", "branches", "filings"])],
            edits=random.sample(REGIONS, random.randint(0, 2)),
            sequences=["adr"] if random.random() < 0.15 else [],
        )
        for number, stage in enumerate(stages)
    ]


def random_plan(random):
    """A roster, the operator's choices and the plan that they authorize."""
    roster = random_roster(random)
    probes = {fleet.name: _random_probe(random) for fleet in roster[1:]} | {roster[0].name: Probe(depth=3)}
    budget = Budget(
        slots=random.randint(1, 4), max_fleets=random.randint(7, 13), wall_clock_s=random.choice([60, 10**6])
    )
    red = any(it.stage is Stage.TRUST and probes[it.name].depth for it in roster)
    trims = [fleet.name for fleet in roster if random.random() < 0.05]
    choices = Choices(budget=budget, trims=trims, forks={"ci-trust": "degraded"} if red else {})
    return roster, choices, authorized_plan(roster, probes, choices)


def _random_probe(random):
    if random.random() < 0.1:
        return Probe(status=random.choice([ProbeStatus.MISSING, ProbeStatus.FAILED, ProbeStatus.UNPROBED]), detail="-")
    return Probe(depth=random.choice([0, 1, 1, 2, 5, 9, 40]))
