"""`fleet create|list|capture|delete`: crews made by hand."""

import time
from argparse import ArgumentParser, Namespace

from app.cli.common import action, actions, emit, table
from app.cli.crews import add_lines, crew_action, director_by_hand, text
from engine.crew import broker, registry
from engine.store.database import Store
from engine.text import duration

_STREAM_EXIT_S = 5.0


def fleet(parser: ArgumentParser) -> None:
    group = actions(parser)
    creating = action(group, "create", _create, "register this tmux pane as the Director of a new fleet")
    creating.add_argument("--name", required=True, type=text)
    creating.add_argument("--backend", required=True, help="what members inherit: claude, codex, opencode or command")
    action(group, "list", _list, "list the fleets that have not been deleted")
    add_lines(crew_action(group, "capture", _capture, "print the last lines of every member's pane"))
    crew_action(group, "delete", _delete, "deregister the fleet, closing no pane")


def _create(args: Namespace) -> None:
    from engine.crew.lifecycle import create_crew

    with Store() as store:
        director = create_crew(store, args.name, args.backend)
    said = f"Created fleet {director.crew}. This pane is its Director, member {director.id}."
    emit(args, {"fleet": director.crew, "director": director.id}, said)


def _list(args: Namespace) -> None:
    documents, rows = [], []
    with Store() as store:
        for id, name, director, size, created in registry.crews(store):
            shown = {"fleet": id, "name": name, "director": director.id, "backend": director.backend, "members": size}
            documents.append(shown | {"created_at": created, "socket": director.socket})
            rows.append([*shown.values(), duration(time.time() - created)])
    emit(args, documents, table(["ID", "NAME", "DIRECTOR", "BACKEND", "MEMBERS", "AGE"], rows))


def _capture(args: Namespace) -> None:
    from engine.crew.inspection import capture_all

    with Store() as store:
        caller = registry.caller(store, args.as_id)
        members = registry.members(store, caller.crew)[1:]
        texts = capture_all(store, members, args.lines, by_director=caller.is_director)
    documents, sections = [], []
    for member in members:
        failure = None if member.id in texts else "It has no pane."
        documents.append({"member": member.id, "name": member.name, "text": texts.get(member.id), "error": failure})
        sections.append(f"== {member} ==\n{f'Not captured. {failure}' if failure else texts[member.id]}")
    emit(args, documents, "\n\n".join(sections))


def _delete(args: Namespace) -> None:
    from engine.crew.lifecycle import delete_crew

    with Store() as store:
        director = director_by_hand(store, args)
        running = delete_crew(store, director)
        stream_closed = broker.listening_lock(store, director.id).vacant(_STREAM_EXIT_S)
    left = [{"member": member.id, "name": member.name, "pane": member.pane} for member in running]
    lines = [f"Deleted fleet {director.crew}."]
    lines += [f"Left running: {member} in pane {member.pane}." for member in running]
    if not stream_closed:
        lines.append("Its stream has not ended yet; it will once its output is read.")
    emit(args, {"fleet": director.crew, "left_running": left, "stream_closed": stream_closed}, "\n".join(lines))
