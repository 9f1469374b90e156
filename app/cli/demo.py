"""`demo`: the console, on a sample repository."""

import os
from argparse import ArgumentParser, Namespace

from app.cli.common import emit, handle


def demo(parser: ArgumentParser) -> None:
    handle(parser, _demo)
    parser.add_argument("--path", metavar="DIR", help="where to build it (default: a new folder in the state folder)")
    parser.add_argument("--no-console", action="store_true", help="only build it, and print its path")


def _demo(args: Namespace) -> None:
    from engine.fleets.demo import build_sample

    root = build_sample(args.path)
    if args.no_console or args.json:
        emit(args, {"path": root}, root)
        return
    from app.cli.run import open_run
    from engine.conduct.options import RunOptions
    from engine.hosts.git.repository import Repository

    os.chdir(root)
    try:
        open_run(Repository.containing(root), RunOptions())
    finally:
        emit(args, None, f"The sample repository is in {root}")
