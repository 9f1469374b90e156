"""`member …`. All but `ready` import what they need when they run, so that `ready` stays fast."""

import os
from argparse import ArgumentParser, Namespace

from app.cli.common import actions, emit, table
from app.cli.crews import add_lines, crew_action, director_by_hand, text, text_or_file
from engine.crew import broker, registry
from engine.errors import BAD_USAGE, UserError
from engine.store.database import Store
from engine.text import duration


def member(parser: ArgumentParser) -> None:
    group = actions(parser)
    creating = crew_action(group, "create", _create, "open a pane for an agent (PROMPT) or a program (-- CMD...)")
    creating.add_argument("--name", required=True, type=text)
    creating.add_argument("--backend", help="claude, codex, opencode or command (default: the Director's)")
    creating.add_argument("--model", help="the agent's model")
    creating.add_argument("--effort", help="the agent's reasoning effort")
    creating.add_argument("--permissions", help="the agent's permission mode")
    creating.add_argument("--cwd", default=os.curdir, metavar="FOLDER", help="where it starts (default: here)")
    creating.add_argument("--file", metavar="F", help="read the prompt from a file; - is stdin")
    creating.add_argument("words", nargs="*", type=text, metavar="PROMPT | -- CMD")
    crew_action(group, "ready", _ready, "tell the Director that this member listens")
    crew_action(group, "list", _list, "show the roster as it is now")
    capturing = crew_action(group, "capture", _capture, "print the last lines of a member's pane")
    executing = crew_action(group, "exec", _exec, "submit a command through a member's own shell mode")
    prompting = crew_action(group, "prompt", _prompt, "submit one line to an idle member")
    replacing = crew_action(group, "replace", _replace, "start a new member that carries on this one's work")
    deleting = crew_action(group, "delete", _delete, "kill a member's pane and processes, and deregister it")
    for targeted in (capturing, executing, prompting, replacing, deleting):
        targeted.add_argument("id", type=int, metavar="ID")
    add_lines(capturing)
    executing.add_argument("command", type=text, metavar="CMD", help="one quoted argument")
    prompting.add_argument("text", type=text, metavar="TEXT", help="after `--` if it starts with a dash")
    replacing.add_argument("--note", default="", type=text, metavar="TEXT", help="more for the new member to know")


def _prompt_or_command(args: Namespace) -> tuple[str, list[str]]:
    # From the line as typed, as argparse forgets where `--` stood and drops any that the command has itself.
    argv = args.typed[args.typed.index("--") + 1 :] if "--" in args.typed else []
    if argv and args.file is None and len(args.words) <= len(argv):
        return "", argv
    if argv or len(args.words) > 1 or not (args.words or args.file):
        raise UserError("Give exactly one of a quoted PROMPT, `--file F` and `-- CMD...`.", exit_code=BAD_USAGE)
    return text_or_file(args.words[0] if args.words else None, args, "The prompt"), []


def _emit_created(args: Namespace, new: registry.Member) -> None:
    emit(args, {"member": new.id, "pane": new.pane, "backend": new.backend}, f"Created {new} in pane {new.pane}.")


def _create(args: Namespace) -> None:
    from engine.crew.lifecycle import MemberSpec, create_member

    prompt, argv = _prompt_or_command(args)
    spec = MemberSpec(args.name, args.cwd, args.backend, args.model, args.effort, args.permissions, prompt, argv)
    with Store() as store:
        _emit_created(args, create_member(store, director_by_hand(store, args), spec))


def _ready(args: Namespace) -> None:
    with Store() as store:
        caller = registry.caller(store, args.as_id)
        broker.ready(store, caller)
        director = registry.director_of(store, caller.crew)
    emit(args, {"member": caller.id, "fleet": caller.crew, "director": director.id})


def _list(args: Namespace) -> None:
    from engine.crew.inspection import MemberStatus, roster

    def document(row: MemberStatus) -> dict[str, object]:
        who = row.member
        identity = {"member": who.id, "name": who.name, "director": who.is_director}
        return row._asdict() | identity | {"backend": who.backend, "pane": who.pane, "cwd": who.cwd}

    def cells(row: MemberStatus) -> list[object]:
        unread = f"{row.unread} for {duration(row.unread_s or 0)}" if row.unread else None
        note = "; ".join(filter(None, [row.detail, row.held and f"preview held: {row.held}"]))
        return [row.member.id, row.member.name, row.member.backend, row.member.pane, row.state, unread, note]

    with Store() as store:
        rows = roster(store, registry.caller(store, args.as_id).crew)
    header = ["ID", "NAME", "BACKEND", "PANE", "STATE", "UNREAD", "NOTE"]
    emit(args, list(map(document, rows)), table(header, map(cells, rows)))


def _capture(args: Namespace) -> None:
    from engine.crew.inspection import capture

    with Store() as store:
        caller = registry.caller(store, args.as_id)
        target = registry.living(registry.crewmate(store, caller, args.id))
        shown = capture(store, target, args.lines, by_director=caller.is_director)
    emit(args, {"member": target.id, "pane": target.pane, "text": shown}, shown)


def _line(argument: str | list[str]) -> str:
    """Before Python 3.13, argparse turns the text `--` into an empty list."""
    return argument if isinstance(argument, str) else "--"


def _exec(args: Namespace) -> None:
    from engine.crew.routing import exec_command

    with Store() as store:
        sent = exec_command(store, registry.caller(store, args.as_id), args.id, _line(args.command))
    emit(args, sent._asdict(), f"Submitted. Read its output with `fleet-command member capture {args.id}`.")


def _prompt(args: Namespace) -> None:
    from engine.crew.routing import prompt

    with Store() as store:
        sent = prompt(store, registry.caller(store, args.as_id), args.id, _line(args.text))
    emit(args, sent._asdict(), "Submitted.")


def _replace(args: Namespace) -> None:
    from engine.crew.lifecycle import replace_member

    with Store() as store:
        _emit_created(args, replace_member(store, director_by_hand(store, args), args.id, carry=args.note))


def _delete(args: Namespace) -> None:
    from engine.crew.lifecycle import delete_member

    with Store() as store:
        delete_member(store, director_by_hand(store, args), args.id)
    emit(args, {"member": args.id}, f"Deleted member {args.id}.")
