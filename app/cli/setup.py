"""`init`, `doctor` and `completion`."""

import os
from argparse import ArgumentParser, Namespace

from app.cli import build_parser, public_commands
from app.cli.common import emit, handle, table
from engine.errors import REFUSED


def init(parser: ArgumentParser) -> None:
    handle(parser, _init)


def doctor(parser: ArgumentParser) -> None:
    handle(parser, _doctor)


def completion(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "tcsh"))
    parser.set_defaults(handler=_completion)


def _init(args: Namespace) -> None:
    from engine.config.file import FILE_NAME
    from engine.config.starter import write_starter
    from engine.hosts.git.repository import Repository

    root = Repository.containing(os.getcwd()).root
    config = write_starter(root)
    path, fleets, repo = os.path.join(root, FILE_NAME), [fleet.name for fleet in config.fleets], config.repo
    lines = [
        f"Wrote {path}",
        f"  fleets: {', '.join(fleets)}",
        f"  check:  {repo.check or 'none found; set one, or no tests run on what the fleets change'}",
        *([f"  setup:  {repo.setup}"] if repo.setup else []),
        "Look it over, then see the plan with `fleet-command run --report-only`.",
    ]
    emit(args, {"path": path, "fleets": fleets, "check": repo.check, "setup": repo.setup}, "\n".join(lines))


def _doctor(args: Namespace) -> int:
    from engine.config.doctor import Health, examine

    findings = examine(os.getcwd())
    healthy = all(finding.health is not Health.PROBLEM for finding in findings)
    rows = [
        ("", "", line) if number else (finding.name, finding.health, line)
        for finding in findings
        for number, line in enumerate(f"{finding.detail}\n{finding.remedy}".splitlines())
    ]
    checks = [finding._asdict() for finding in findings]
    emit(args, {"ok": healthy, "checks": checks}, table(("CHECK", "RESULT", "DETAIL"), rows))
    return 0 if healthy else REFUSED


def _completion(args: Namespace) -> None:
    import shtab

    print(shtab.complete(build_parser(public_commands()), shell=args.shell))
