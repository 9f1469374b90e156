"""The helpers that we start for a crew: its courier, and each pane's keeper."""

import os
from argparse import ArgumentParser, Namespace

from app.cli.common import action, actions, handle
from engine.crew.registry import crew_topic
from engine.store import doorbell
from engine.store.database import Store


def courier(parser: ArgumentParser) -> None:
    handle(parser, _serve).add_argument("crew", type=int)


def pane(parser: ArgumentParser) -> None:
    group = actions(parser)
    for command in (
        action(group, "keep", _keep, "run a member's program in this pane"),
        action(group, "died", _died, "announce that a keeper in this crew was killed"),
    ):
        command.add_argument("home")
        command.add_argument("id", type=int)


def _serve(args: Namespace) -> None:
    from engine.crew.courier import serve

    with Store() as store:
        serve(store, args.crew)


def _keep(args: Namespace) -> int:
    from engine.crew.keeper import keep

    return keep(os.path.normpath(args.home), args.id)


def _died(args: Namespace) -> None:
    doorbell.ring(args.home, crew_topic(args.id))
