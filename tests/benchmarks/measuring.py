"""Timing things, and a row of the table."""

import os
import statistics
import subprocess
import time
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    measured: str
    beside: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self):
        return f"| {' | '.join(self[:4])} | { {True: 'yes', False: '**no**', None: ''}[self.met] } |"


def shown(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def within(what, seconds, limit, beside="", target=""):
    return Row(what, shown(seconds), beside, target or f"≤ {shown(limit)}", seconds <= limit)


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def timed(function):
    started = time.perf_counter()
    function()
    return time.perf_counter() - started


def command(*args, **options):
    """A function that runs our executable."""
    return process(os.environ["FLEET_COMMAND"], *args, **options)


def process(*argv, **options):
    return lambda: subprocess.run([*map(str, argv)], check=True, stdout=subprocess.DEVNULL, **options)


def medians(functions, runs):
    """Each function's median time, after a warm-up. They take turns, so that noise falls on all alike."""
    rounds = [{name: timed(function) for name, function in functions.items()} for _ in range(runs + 1)][1:]
    return {name: statistics.median(times[name] for times in rounds) for name in functions}
