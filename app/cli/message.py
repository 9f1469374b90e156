"""`message send|poll|ack|stream`. Standard library only."""

import json
from argparse import ArgumentParser, Namespace

from app.cli.common import actions, emit, seconds
from app.cli.crews import crew_action, text, text_or_file
from engine.crew import broker, registry
from engine.errors import STILL_WAITING
from engine.store.database import Store
from engine.text import one_line


def message(parser: ArgumentParser) -> None:
    group = actions(parser)
    sending = crew_action(group, "send", _send, "send a message to one member of your fleet")
    sending.add_argument("--to", type=int, required=True, metavar="ID", help="the recipient")
    sending.add_argument("text", nargs="?", type=text, metavar="TEXT", help="after `--` if it starts with a dash")
    sending.add_argument("--file", metavar="F", help="read the text from a file; - is stdin")
    polling = crew_action(group, "poll", _poll, "print unacknowledged messages, one a line: id, sender, kind, text")
    polling.add_argument("--wait", type=seconds, metavar="S", help="wait for one; exit 75 if none comes in S seconds")
    acking = crew_action(group, "ack", _ack, "acknowledge a message: consumed, though not necessarily finished")
    acking.add_argument("id", type=int, metavar="ID")
    crew_action(group, "stream", _stream, "print the Director's inbox as JSON lines until the fleet is deleted")


def _document(item: broker.Message) -> dict[str, object]:
    return {"id": item.id, "from": item.sender, "text": item.text, "kind": item.kind, "sent_at": item.sent_at}


def _send(args: Namespace) -> None:
    body = text_or_file(args.text, args, "The message")
    with Store() as store:
        id = broker.send(store, registry.caller(store, args.as_id), args.to, body)
    emit(args, {"id": id}, f"Sent message {id}.")


def _poll(args: Namespace) -> int:
    with Store() as store:
        member = registry.caller(store, args.as_id)
        # Someone else's glance at the inbox must not cost the member its preview.
        glance = args.as_id is not None and not args.wait and registry.own_identity(store) != member
        found = broker.inbox(store, member) if glance else broker.poll(store, member, args.wait or 0)
    lines = (f"{item.id}\t{item.sender}\t{item.kind}\t{one_line(item.text)}" for item in found)
    emit(args, list(map(_document, found)), lambda: "\n".join(lines))
    return STILL_WAITING if args.wait is not None and not found else 0


def _ack(args: Namespace) -> None:
    with Store() as store:
        broker.ack(store, registry.caller(store, args.as_id), args.id)
    emit(args, {"id": args.id})


def _stream(args: Namespace) -> None:
    with Store() as store:
        director = registry.caller(store, args.as_id)
        for item in broker.stream(store, director):
            event = {"event": "message", **_document(item)} if item else {"event": "ready", "fleet": director.crew}
            print(json.dumps(event), flush=True)
        print(json.dumps({"event": "closed", "fleet": director.crew}), flush=True)
