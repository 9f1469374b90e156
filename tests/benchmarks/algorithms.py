"""The planner, dedup and verification, called as the console and the conductor call them."""

from functools import partial
from random import Random

from engine.config.model import Budget, Fleet, Stage
from engine.plan.derive import derive
from engine.plan.model import Choices, Probe, QueueItem
from engine.report.dedup import Sighting, same_defects
from tests.benchmarks.measuring import Row, medians, shown, timed, within
from tests.support.repos import add_branches, make_repo
from tests.support.verification import Scene, record

WORDS = [
    "unused",
    "import",
    "variable",
    "shadows",
    "builtin",
    "mutable",
    "default",
    "argument",
    "shell",
    "injection",
    "undefined",
    "name",
    "loop",
]


def planning(_):
    random = Random(1)

    def probe(size):
        paths = [f"src/p{random.randrange(size * 20)}/m{random.randrange(20)}.py" for _ in range(100)]
        return Probe(depth=20, items=[QueueItem(id=str(n), paths=paths[n::20]) for n in range(20)])

    for size, limit in ((13, 0.016), (200, 0.25)):
        stages = [*Stage, *[Stage.SWEEP] * (size - len(Stage))]
        roster = [Fleet(name=f"f{n}", stage=it, command="x", emits=["branches"]) for n, it in enumerate(stages)]
        probes = {fleet.name: probe(size) for fleet in roster}
        choices = Choices(budget=Budget(max_fleets=size), forks={"ci-trust": "degraded"})
        seconds = medians({"": partial(derive, roster, probes, choices)}, 15)[""]
        yield within(f"Derive the plan again, {size} fleets of 100 paths", seconds, limit)


def near_linear(what, times):
    (small, first), (large, second) = times.items()
    yield within(what.format(small), first, 2)
    yield Row(what.format(large), shown(second), f"{second / first:.1f}× the above", "near linear", second < 15 * first)


def dedup(_):
    random = Random(2)

    def sighting(size):
        title = " ".join([*random.sample(WORDS, 3), f"`n{random.randrange(size)}`"])
        return Sighting(random.choice("abc"), title, f"m{random.randrange(size // 20)}.py", random.randrange(1, 300))

    sets = {size: [sighting(size) for _ in range(size)] for size in (10_000, 100_000)}
    yield from near_linear("Dedup {:,} filings", {size: timed(partial(same_defects, it)) for size, it in sets.items()})


def verification(scratch):
    times = {}
    for size in (200, 2000):
        scene = Scene(make_repo(scratch / str(size) / "repo"))
        lane = scene.lane()
        add_branches(scene.root, {f"{lane.prefix}{n}": {f"f{n}": "Work.\n"} for n in range(1, size + 1)})
        records = [record(str(n), f"branch {lane.prefix}{n}", f"file f{n}:1") for n in range(1, size + 1)]
        assert lane.verify(*records).verdict == "verified"
        times[size] = timed(partial(lane.verify, *records))
    yield from near_linear("Audit and verify {:,} branches", times)


MEASURES = (planning, dedup, verification)
