"""`lane …`: what a fleet calls while it runs as a lane."""

import json
import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace

from app.cli.common import action, actions, emit, seconds
from engine.errors import BAD_USAGE, STILL_WAITING, UserError
from engine.files import read_document
from engine.lane import slots
from engine.lane.identity import current_lane
from engine.store.database import Store


def lane(parser: ArgumentParser) -> None:
    group = actions(parser)
    gate = action(group, "gate", _gate, "present a gate; print the answer once the lane's slots are free too")
    park = action(group, "park", _gate, "the same for an unforeseen fork; the lane counts as parked at once")
    for command in (gate, park):
        command.add_argument("--file", required=True, metavar="F", help="the question, shown unchanged; - is stdin")
        command.add_argument("--option", action="append", default=[], metavar="X", help="one choice; repeat it")
        command.add_argument("--item", action="append", default=[], metavar="ID[=LABEL]", help="one thing to tick")
        command.add_argument("--no-admit", action="store_true", help="return without taking the lane's slots")
        command.add_argument("--wait", type=seconds, metavar="S", help="exit 75 after S; the answer comes as a message")
        command.set_defaults(fork=command is park)
    admit = action(group, "admit", _admit, "take the lane's whole allocation")
    admit.add_argument("--wait", type=seconds, metavar="S", help="give up and exit 75 after S")
    action(group, "release", _release, "return the lane's unused slots")
    slot = action(group, "slot", _slot, "run one command holding one slot")
    slot.add_argument("command", nargs=REMAINDER, metavar="-- CMD")
    for name, handler, summary in (
        ("handoff", _handoff, "record how an item went, or a list of them"),
        ("filing", _filing, "raise a defect, or a list of them"),
    ):
        action(group, name, handler, summary).add_argument(
            "--file", required=True, metavar="F", help="JSON; - is stdin"
        )
    done = action(group, "done", _done, "end the lane")
    done.add_argument("--quiet", action="store_true", help="there was nothing to do")


def _gate(args: Namespace) -> int:
    from engine.lane import gates

    store = Store()
    me = current_lane(store)
    options = list(dict.fromkeys(map(_text, args.option)))
    question = gates.Question(read_document(args.file, "The gate"), options, _items(args.item))
    gate = gates.present(store, me, question, fork=args.fork, admit=not args.no_admit)
    if answer := gates.await_answer(store, me, gate, args.wait):
        print(json.dumps(answer._asdict()))
        return 0
    print(json.dumps({"gate": gate}))
    print(f"Gate {gate} stands. Its answer will come as a message.", file=sys.stderr)
    return STILL_WAITING


def _items(flags: list[str]) -> dict[str, str]:
    items: dict[str, str] = {}
    for flag in flags:
        item, _, label = _text(flag).partition("=")
        if not item.strip() or item in items:
            raise UserError(f"--item {flag!r} has an empty or repeated id.", exit_code=BAD_USAGE)
        items[item] = label
    return items


def _text(argument: str) -> str:
    return os.fsencode(argument).decode(errors="replace")


def _admit(args: Namespace) -> int:
    store = Store()
    me = current_lane(store)
    if not slots.admit(store, me, args.wait):
        return STILL_WAITING
    emit(args, {"concurrency": me.concurrency})
    return 0


def _release(args: Namespace) -> None:
    store = Store()
    slots.release(store, current_lane(store))
    emit(args, {"released": True})


def _slot(args: Namespace) -> int:
    argv = args.command[1:] if args.command[:1] == ["--"] else args.command
    if not argv:
        raise UserError("No command was given.", "Write: lane slot -- CMD…", exit_code=BAD_USAGE)
    store = Store()
    return slots.run_in_slot(store, current_lane(store), argv)


def _handoff(args: Namespace) -> None:
    from engine.lane.records import hand_off

    store = Store()
    records = hand_off(store, current_lane(store), read_document(args.file, "The handoff record"))
    emit(args, {"recorded": [record.item for record in records]})


def _filing(args: Namespace) -> None:
    from engine.lane.records import file

    store = Store()
    emit(args, {"filed": len(file(store, current_lane(store), read_document(args.file, "The filing")))})


def _done(args: Namespace) -> None:
    from engine.lane.ending import finish

    store = Store()
    finish(store, current_lane(store), quiet=args.quiet)
    emit(args, {"done": True})
