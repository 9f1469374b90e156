"""The programs behind recipes: the runner, and the bundled queues."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace

from app.cli.common import handle
from engine.limits import SLOTS_PER_FLEET


def recipe(parser: ArgumentParser) -> None:
    mode = handle(parser, _recipe).add_mutually_exclusive_group(required=True)
    mode.add_argument("--report-only", action="store_true", help="print the probe")
    mode.add_argument("--concurrency", type=int, choices=range(1, SLOTS_PER_FLEET + 1), help="run as a lane")
    mode.add_argument("--work", metavar="ORDER", help="work one item for the lane")


def queue(parser: ArgumentParser) -> None:
    parser.description = "Print a bundled queue for the current folder, as JSON Lines."
    handle(parser, _queue).add_argument("name", help="todos, lint, spelling, bugs, security or docstrings")
    parser.add_argument("--fix", nargs="*", metavar="FILE", help="in a lane: fix what was ticked in these files")


def _recipe(args: Namespace) -> None:
    if args.concurrency:
        from engine.fleets.recipes.runner import run_lane

        return run_lane(args.concurrency)
    from app.cli.bundled import unwind_on_signals

    unwind_on_signals()
    if args.work:
        from engine.fleets.recipes.worker import work

        return work(args.work)
    from engine.fleets.client import probe_assignment
    from engine.fleets.recipes.agenda import probe

    return print(json.dumps(probe(probe_assignment(), os.getcwd())))


def _queue(args: Namespace) -> None:
    from engine.fleets.starters.queues import queue_lines, run_fix

    if args.fix is not None:
        run_fix(args.name)
    else:
        sys.stdout.writelines(f"{line}\n" for line in queue_lines(args.name))
