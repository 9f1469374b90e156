"""The arguments of a bundled command fleet, which are those of anyone's."""

import json
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from app.cli.common import handle
from engine.fleets.client import probe_assignment
from engine.lane.documents import Assignment

_ENDINGS = (signal.SIGHUP, signal.SIGTERM)


def command_fleet(parser: ArgumentParser, probe: Callable[[Assignment], object], run_lane: Callable[[], None]) -> None:
    def run(args: Namespace) -> None:
        unwind_on_signals()
        if args.report_only:
            print(json.dumps(probe(probe_assignment())))
        else:
            run_lane()

    mode = handle(parser, run).add_mutually_exclusive_group(required=True)
    mode.add_argument("--report-only", action="store_true", help="print the queue, as a probe")
    mode.add_argument("--concurrency", type=int, metavar="N", help="run as a lane")


def unwind_on_signals() -> None:
    """What a fleet starts has a process group of its own, which it ends on the way out."""
    for number in _ENDINGS:
        signal.signal(number, _unwind)


def _unwind(number: int, _: object) -> None:
    for ending in _ENDINGS:  # a closing pane sends several, and the next would cut the cleaning up short
        signal.signal(ending, lambda *_: None)
    sys.exit(128 + number)
