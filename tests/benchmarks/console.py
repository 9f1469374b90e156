"""How live the console is and what it costs, from outside, on a real run at 200×50 in true colour.

Two lanes are quiet and four flood. The console shows all six at once, and mprocs shows only the selected one: a quiet
lane for the delays, and a flooding one for CPU. Both write every lane's log.
"""

import math
import os
import statistics

from tests.benchmarks import peers
from tests.benchmarks.dashboards import Console, Mprocs
from tests.benchmarks.measuring import Row, shown

SAMPLING_S = 5
LANES, FLOODING = 6, range(2, 6)
RATES = {"4 lanes at 1,000 lines/s": 1000, "4 lanes flat out": 0}
LONGEST_FLOOD_S = 60
OUTPUT, MOVING, TYPING = (
    "lane output → screen",
    "key → screen, moving the selection",
    "key → screen, typing into a lane",
)
QUIET_LIMIT_S, LIMITS_S = 0.010, {OUTPUT: 0.030, MOVING: 0.025, TYPING: 0.025}
GB, LONGEST_GB_S, MEMORY_LIMIT_MIB = 10**9, 150, 120


def exercise(dashboard):
    """({(what, load): delays}, CPU under the paced flood, bytes a second taken in flat out)"""
    delays = {(OUTPUT, "all quiet"): dashboard.time_output(SAMPLING_S)}
    with dashboard.flooding(FLOODING, 1000, LONGEST_FLOOD_S):
        dashboard.press("j" * FLOODING[0])
        dashboard.watch(1)
        cpu = dashboard.cpu(SAMPLING_S)
        dashboard.press("k" * FLOODING[0])
    for load, rate in RATES.items():
        with dashboard.flooding(FLOODING, rate, LONGEST_FLOOD_S):
            before = dashboard.logged()
            dashboard.watch(1)
            intake = dashboard.logged() - before
            delays[OUTPUT, load] = dashboard.time_output(SAMPLING_S)
            delays[MOVING, load] = dashboard.time_moving(SAMPLING_S)
            delays[TYPING, load] = dashboard.time_typing(SAMPLING_S)
        assert math.inf not in dashboard.time_output(0.2), "the first lane is out of sight, so these figures are false"
    return delays, cpu, intake


def worst_but_5_percent(delays):
    """A sample that never appeared counts as endless."""
    return sorted(delays)[math.ceil(0.95 * len(delays)) - 1]


def spread(delays):
    figures = (worst_but_5_percent(delays), statistics.median(delays))
    high, middle = ("never" if each == math.inf else shown(each) for each in figures)
    return f"p95 {high} (median {middle}; {len(delays)} samples, {delays.count(math.inf)} never seen)"


def shares(cpu):
    parts = ", ".join(f"{part} {share:.2%}" for part, share in cpu.items())
    return f"{sum(cpu.values()):.2%} of a core" + f" ({parts})" * (len(cpu) > 1)


def beside_mprocs(scratch):
    os.environ["COLORTERM"] = "truecolor"
    with Console.over(scratch, LANES) as console:
        delays, cpu, intake = exercise(console)
    peer = f"mprocs {peers.MPROCS}"
    if peers.mprocs():
        with Mprocs.over(scratch, LANES) as mprocs:
            their_delays, their_cpu, their_intake = exercise(mprocs)

    def beside(figure):
        return f"{peer}: {figure()}" if peers.mprocs() else f"{peer} is not installed"

    for (what, load), ours in delays.items():
        limit = LIMITS_S[what] if load in RATES else QUIET_LIMIT_S
        theirs = beside(lambda case=(what, load): spread(their_delays[case]))
        met = worst_but_5_percent(ours) <= limit and math.inf not in ours
        yield Row(f"{what}, {load}", spread(ours), theirs, f"p95 ≤ {shown(limit)}", met)
    met = 2 * sum(cpu.values()) <= sum(their_cpu.values()) if peers.mprocs() else None
    yield Row("CPU, 4 lanes at 1,000 lines/s", shares(cpu), beside(lambda: shares(their_cpu)), "≤ half", met)
    yield Row(
        "output logged, 4 lanes flat out", f"{intake / 1e6:.1f} MB/s", beside(lambda: f"{their_intake / 1e6:.1f} MB/s")
    )


def a_large_run(scratch):
    os.environ["COLORTERM"] = "truecolor"
    with Console.over(scratch, 64) as console:
        yield idle(console, "in their first minute")
        process, sizes = console.processes()["console"][0], {}
        with console.flooding(range(4), 0, LONGEST_GB_S, GB // 4) as floods:
            while any(flood.poll() is None for flood in floods):
                console.watch(0.5)
                sizes[console.logged()] = process.memory_info().rss / 2**20
        total = max(sizes)
        early = next(size for logged, size in sizes.items() if logged >= total / 10)
        yield Row(
            f"console memory after {total / GB:.2f} GB of output, 64 lanes",
            f"{sizes[total]:.0f} MiB (peak {max(sizes.values()):.0f})",
            f"after a tenth: {early:.0f} MiB",
            f"≤ {MEMORY_LIMIT_MIB} MiB after 1 GB, flat",
            total >= GB and max(sizes.values()) <= min(MEMORY_LIMIT_MIB, 1.1 * early),
        )
        console.watch(1)
        yield idle(console, "afterwards")


def idle(console, when):
    cpu = console.cpu(2 * SAMPLING_S)
    return Row(f"idle CPU, 64 lanes, {when}", shares(cpu), "", "≤ 1%", sum(cpu.values()) <= 0.01)


MEASURES = [beside_mprocs, a_large_run]
