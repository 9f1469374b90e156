"""`dismiss`."""

import os
from argparse import ArgumentParser, Namespace

from app.cli.common import emit, handle, table
from engine.errors import BAD_USAGE, UserError
from engine.text import one_line


def dismiss(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="as the report shows it; with none, list the dismissed")
    parser.add_argument("--undo", action="store_true", help="show these filings again")
    handle(parser, _dismiss)


def _dismiss(args: Namespace) -> None:
    from engine.hosts.git.repository import Repository
    from engine.report import history
    from engine.store.database import Store

    if args.undo and not args.ids:
        raise UserError("--undo needs an id.", "`fleet-command dismiss` lists the dismissed.", exit_code=BAD_USAGE)
    repo = Repository.containing(os.getcwd()).common_dir
    with Store() as store, store.transaction():
        titles = {filing: history.dismiss(store, repo, filing, undo=args.undo) for filing in args.ids}
        listed = titles or history.dismissals(store, repo)
    data = [{"id": filing, "title": title, "dismissed": not args.undo} for filing, title in listed.items()]
    if args.ids:
        verb = "Restored" if args.undo else "Dismissed"
        emit(args, data, "\n".join(one_line(f"{verb} {filing}: {title}") for filing, title in listed.items()))
    else:
        emit(args, data, table(("ID", "TITLE"), listed.items()) if listed else "No filing is dismissed.")
