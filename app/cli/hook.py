"""`hook`: what an agent's host calls, with the event on stdin. Standard library only."""

import json
import sys
from argparse import ArgumentParser, Namespace

from engine.crew.registry import own_identity
from engine.hosts.agents.dialects import DIALECTS
from engine.lane.hooks import handle
from engine.store.database import Store


def hook(parser: ArgumentParser) -> None:
    parser.add_argument("host", choices=DIALECTS)
    parser.set_defaults(handler=_hook)


def _hook(args: Namespace) -> None:
    event = DIALECTS[args.host](json.load(sys.stdin.buffer))
    store = Store()
    member = own_identity(store)
    # An agent may outlive its crew, which `fleet delete` deregisters without closing any pane.
    if member and not member.deleted and (reply := handle(store, member, event)):
        print(json.dumps(reply))
