"""`report`."""

from argparse import ArgumentParser, Namespace

from app.cli import here
from app.cli.common import handle
from engine.errors import BAD_USAGE, REFUSED, STILL_WAITING, UserError


def report(parser: ArgumentParser) -> None:
    handle(parser, _report)
    parser.add_argument("run", type=int, nargs="?", help="by default the latest")
    parser.add_argument("--markdown", action="store_true", help="print Markdown")
    parser.add_argument("--sarif", action="store_true", help="print the filings as SARIF")


def _report(args: Namespace) -> None:
    from engine.report.markdown import render_markdown
    from engine.report.sarif import render_sarif

    from engine.conduct.runs import load_report, load_view

    if args.json + args.markdown + args.sarif > 1:
        raise UserError("Choose one of --json, --markdown and --sarif.", exit_code=BAD_USAGE)
    store, latest = here.latest()
    run = latest if args.run is None else args.run
    if not (found := load_report(store, run)):
        view = load_view(store, run)
        if view.phase != "done":
            raise UserError(f"Run {run} has no report yet.", "See `fleet-command status`.", exit_code=STILL_WAITING)
        why = view.error or ("it was a dry run." if view.plan else "it was stopped before authorization.")
        raise UserError(f"Run {run} has no report: {why}", exit_code=REFUSED)
    print(found.model_dump_json() if args.json else render_sarif(found) if args.sarif else render_markdown(found))
