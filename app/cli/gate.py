"""`gate …`: the fleets' own questions, from the command line."""

import os
from argparse import ArgumentParser, Namespace

from app.cli import here
from app.cli.common import action, actions, emit
from engine.conduct.status import Json, read_status
from engine.errors import BAD_USAGE, UserError
from engine.text import one_line


def gate(parser: ArgumentParser) -> None:
    group = actions(parser)
    action(group, "list", _list, "show the unanswered gates, each in its own words")
    action(group, "open", _open, "open the round before the whole wave is at its gates")
    answer = action(group, "answer", _answer, "answer a gate")
    answer.add_argument("id", type=int)
    answer.add_argument("--option", metavar="X", help="one of the gate's options")
    ticks = answer.add_mutually_exclusive_group()
    ticks.add_argument("--item", action="extend", nargs="+", default=[], metavar="ID", help="tick an item")
    ticks.add_argument("--all-items", action="store_true", help="tick every item")
    ticks.add_argument("--no-items", action="store_true", help="tick none")
    answer.add_argument("--text", metavar="T", help="free text for the fleet")
    action(group, "park", _park, "pass over a gate; only its lane stalls").add_argument("id", type=int)
    action(group, "proceed", _proceed, "at the last call, go on without the parked lanes")


def _list(args: Namespace) -> None:
    gates = read_status(*here.latest())["gates"]
    emit(args, gates, lambda: "\n\n".join(map(_render, gates)) or "No open gate.")


def _render(gate: Json) -> str:
    when = "parked" if gate["parked"] else f"round {gate['round']}" if gate["round"] else "its round has not opened"
    head = f"gate {gate['id']} · {gate['fleet']} · wave {gate['wave']} · {when} · allocation {gate['concurrency']}"
    options = [f"  --option {option}" for option in gate["options"]]
    items = [f"  --item {it['id']}" + (f"  {it['label']}" if it["label"] != it["id"] else "") for it in gate["items"]]
    return "\n".join([f"── {head}", gate["text"].rstrip("\n"), *map(one_line, options + items)])


def _open(args: Namespace) -> None:
    with here.steering() as steering:
        steering.open_round()
    emit(args, {"opened": True}, "The round is open.")


def _answer(args: Namespace) -> None:
    with here.steering() as steering:
        if args.option is None and not (args.item or args.all_items or args.no_items or args.text):
            remedy = "Give --option, --item, --all-items, --no-items or --text."
            raise UserError("The answer is empty, and a gate has no default.", remedy, exit_code=BAD_USAGE)
        items = steering.choices_of(args.id)[1] if args.all_items else args.item
        steering.answer(args.id, args.option, items, args.text and os.fsencode(args.text).decode(errors="replace"))
    emit(args, {"gate": args.id, "answered": True}, f"Gate {args.id} is answered.")


def _park(args: Namespace) -> None:
    with here.steering() as steering:
        steering.park(args.id)
    emit(args, {"gate": args.id, "parked": True}, f"Gate {args.id} is parked.")


def _proceed(args: Namespace) -> None:
    with here.steering() as steering:
        steering.proceed()
    emit(args, {"proceeded": True}, "The run goes on without its parked lanes.")
