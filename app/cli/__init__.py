"""The command line. Only the module of the command being run is imported, which keeps members' calls fast."""

import argparse
import io
import os
import sqlite3
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from engine.errors import BAD_USAGE, REFUSED, UserError
from engine.text import visible

INTERRUPTED = 130
_COLUMNS = 100

# We ship no translations, and argparse's search for them is a tenth of a member's call.
vars(argparse)["_"] = str

# name: ("module:function", help). The function adds the command's arguments and sets `handler`.
# A command without help is one that we start ourselves.
COMMANDS = {
    "run": ("run:run", "open the console on a new run, or on the live one (the default)"),
    "authorize": ("run:authorize", "authorize the plan that awaits it"),
    "gate": ("gate:gate", "list, answer or park the fleets' gates"),
    "status": ("status:status", "show the latest run"),
    "report": ("report:report", "print a run's report"),
    "runs": ("status:runs", "list this repository's runs"),
    "dismiss": ("filings:dismiss", "never show a filing again"),
    "abandon": ("steer:abandon", "close a hung lane, keep its work and reject it"),
    "replace": ("steer:replace", "give a lane a new member in the same worktree"),
    "resume": ("steer:resume", "restart a dead conductor, or lift a halt"),
    "stop": ("steer:stop", "schedule nothing more and write the report"),
    "clean": ("steer:clean", "remove ended runs' worktrees that hold nothing unsaved"),
    "demo": ("demo:demo", "open the console on a sample repository"),
    "init": ("setup:init", "write a configuration"),
    "doctor": ("setup:doctor", "check this machine and repository"),
    "completion": ("setup:completion", "print a shell completion script"),
    "skills": ("skills:skills", "install the Director's and the member's roles as agent skills"),
    "fleet": ("fleet:fleet", "crews: register a Director, inspect, tear down"),
    "member": ("member:member", "crews: create, inspect and drive members"),
    "message": ("message:message", "crews: send, poll, acknowledge and stream messages"),
    "lane": ("lane:lane", "what a fleet calls while it runs as a lane"),
    "conduct": ("run:conduct", None),
    "courier": ("panes:courier", None),
    "pane": ("panes:pane", None),
    "hook": ("hook:hook", None),
    "recipe": ("fleets:recipe", None),
    "queue": ("fleets:queue", None),
    "checks": ("checks:checks", None),
    "land": ("land:land", None),
}


def _formatter(prog: str) -> argparse.HelpFormatter:
    """argparse makes one for each argument, and its own would import `shutil` to size the terminal."""
    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return argparse.HelpFormatter(prog, width=(columns or _COLUMNS) - 2)


class _Parser(argparse.ArgumentParser):
    """Subcommands' parsers take their parent's class, but not its formatter."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"formatter_class": _formatter, **options})


def build_parser(names: Iterable[str]) -> argparse.ArgumentParser:
    """The parser for the commands in `names`."""
    parser = _Parser(
        prog="fleet-command", description="Conduct fleets of coding agents and tools on one git repository."
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name in names:
        target, summary = COMMANDS[name]
        module, function = target.split(":")
        command = commands.add_parser(name, help=summary, description=summary) if summary else commands.add_parser(name)
        getattr(import_module(f"app.cli.{module}"), function)(command)
    return parser


def public_commands() -> list[str]:
    return [name for name, (_, summary) in COMMANDS.items() if summary]


def main(argv: list[str]) -> int:
    """Run one command and return its exit code. This is the one place where errors are printed."""
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help", "--version")):
        argv = ["run", *argv]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the locale may not be UTF-8
    try:
        code = _run(argv)
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error), error.exit_code)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return REFUSED
    except OSError as error:
        return _fail(str(error), REFUSED)
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.ProgrammingError | sqlite3.IntegrityError):
            raise
        from engine.store.home import state_home

        return _fail(f"The state database in {state_home()} cannot be used: {error}.", REFUSED)
    return code


def _run(argv: list[str]) -> int:
    if argv[:2] == ["run", "--json"] and argv[2:3] and argv[2] in COMMANDS:
        raise UserError("--json goes after the command.", exit_code=BAD_USAGE)
    if argv == ["--version"]:
        from importlib.metadata import version

        print(f"fleet-command {version('fleet-command')}")
        return 0
    args = build_parser(argv[:1] if argv[0] in COMMANDS else public_commands()).parse_args(argv)
    args.typed = argv
    return args.handler(args) or 0


def _fail(message: str, code: int) -> int:
    print(f"fleet-command: {visible(message)}", file=sys.stderr)
    return code
