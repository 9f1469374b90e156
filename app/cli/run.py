"""`run` and `authorize`: from the probes to the one authorization."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from app.cli import here
from app.cli.common import emit, handle
from engine.conduct.options import RunOptions
from engine.errors import BAD_USAGE, UserError
from engine.store.database import Store
from engine.store.home import state_home
from engine.text import count

if TYPE_CHECKING:
    from engine.conduct.view import Setup
    from engine.hosts.git.repository import Repository
    from engine.plan.model import Plan


def run(parser: ArgumentParser) -> None:
    handle(parser, _run)
    parser.add_argument("--fleets", type=_names, metavar="A,B", help="only these fleets of the roster")
    _add_budget(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--report-only", action="store_true", help="print the plan; no gate, no lane, no terminal")
    mode.add_argument("--detach", action="store_true", help="no console: return once the plan awaits `authorize`")
    parser.add_argument("--dry-run", action="store_true", help="select and confirm, then stop")


def authorize(parser: ArgumentParser) -> None:
    handle(parser, _authorize)
    parser.add_argument("--trim", action="extend", nargs="+", default=[], metavar="FLEET", help="leave a fleet out")
    parser.add_argument(
        "--fork", action="extend", nargs="+", default=[], metavar="ID=OPTION", help="else it takes its recommendation"
    )
    _add_budget(parser)


def conduct(parser: ArgumentParser) -> None:
    handle(parser, _conduct).add_argument("run", type=int)


def open_run(repository: "Repository", options: RunOptions) -> None:
    """The console, on the live run or a new one."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        from engine.conduct.choosing import read_setup

        read_setup(repository, options)  # a fault there is the more useful thing to hear
        raise UserError(
            "The console needs a terminal.", "Use `run --detach` or `run --report-only`.", exit_code=BAD_USAGE
        )
    from app.console import open_console

    open_console(repository, None, options)


def _add_budget(parser: ArgumentParser) -> None:
    parser.add_argument("--slots", type=_positive, metavar="N", help="items in work at once, in all: 1 to 4")
    parser.add_argument("--max-fleets", type=_positive, metavar="N", help="the most fleets that may run")
    parser.add_argument("--wall-clock", type=_duration, metavar="8h", help="start no wave after this long")


def _run(args: Namespace) -> None:
    repository = here.repository()
    options = RunOptions(args.fleets, args.slots, args.max_fleets, args.wall_clock, args.dry_run)
    if args.report_only:
        from engine.conduct.choosing import read_setup
        from engine.conduct.preview import preview_plan

        setup = read_setup(repository, options)
        _print_plan(args, setup, preview_plan(Store(), repository, setup))
    elif args.detach:
        _detach(args, repository, options)
    else:
        open_run(repository, options)


def _detach(args: Namespace, repository: "Repository", options: RunOptions) -> None:
    from engine.conduct.choosing import read_setup
    from engine.conduct.runs import await_selection
    from engine.conduct.start import start_run

    if not os.path.exists(state_home()):
        read_setup(repository, options)  # so that a refusal does not even leave a state folder
    store = Store()
    run = start_run(store, repository, options)
    from engine.plan.derive import derive  # slow to import, so while the probes run

    view = await_selection(store, run)
    plan = view.plan or derive(view.setup.config.fleets, view.probes, view.setup.choices)
    _print_plan(args, view.setup, plan, run)
    after = "is under way: see `fleet-command status`" if view.plan else "awaits `fleet-command authorize`"
    print(f"Run {run} {after}.", file=sys.stderr)


def _authorize(args: Namespace) -> None:
    from engine.conduct.choosing import retuned

    with here.steering() as steering:
        setup = steering.setup
        budget = retuned(setup.choices.budget, RunOptions(None, args.slots, args.max_fleets, args.wall_clock))
        known = {fleet.name for fleet in setup.config.fleets}
        trims = [name for it in args.trim for name in ([it] if it in known else _names(it))]
        choices = setup.choices.model_copy(update={"budget": budget, "trims": trims, "forks": _forks(args.fork)})
        _print_plan(args, setup, steering.authorize(choices), steering.run)


def _conduct(args: Namespace) -> None:
    from engine.conduct.loop import conduct

    conduct(args.run)


def _print_plan(args: Namespace, setup: "Setup", plan: "Plan", run: int | None = None) -> None:
    from app.cli.plan_text import render_plan

    behind = f", {count(setup.behind, 'commit')} behind its remote" if setup.behind else ""
    head = f"{setup.name} · {setup.base_branch}@{setup.base[:7]}{behind}"
    about = {"run": run, "base_branch": setup.base_branch, "base": setup.base, "behind": setup.behind}
    emit(args, about | plan.model_dump(mode="json"), lambda: f"{head}\n\n{render_plan(plan)}")


def _forks(flags: list[str]) -> dict[str, str]:
    forks: dict[str, str] = {}
    for flag in flags:
        fork, equals, option = flag.rpartition("=")
        if not equals or forks.setdefault(fork, option) != option:
            raise UserError(f"--fork {flag}: give each fork once, as ID=OPTION.", exit_code=BAD_USAGE)
    return forks


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()] or [text]


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _duration(text: str) -> int:
    from engine.config.durations import parse_duration

    try:
        return parse_duration(text)
    except (UserError, ValueError) as error:
        raise ArgumentTypeError(str(error)) from error
