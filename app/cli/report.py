"""`report`."""

from argparse import ArgumentParser, Namespace

from app.cli import here
from app.cli.common import handle
from engine.conduct.status import Json, document, read_status
from engine.errors import BAD_USAGE, STILL_WAITING, UserError


def report(parser: ArgumentParser) -> None:
    handle(parser, _report)
    parser.add_argument("run", type=int, nargs="?", help="by default the latest")
    parser.add_argument("--markdown", action="store_true", help="print Markdown")
    parser.add_argument("--sarif", action="store_true", help="print the filings as SARIF")


def _report(args: Namespace) -> None:
    if args.json + args.markdown + args.sarif > 1:
        raise UserError("Choose one of --json, --markdown and --sarif.", exit_code=BAD_USAGE)
    store, latest = here.latest()
    run = latest if args.run is None else args.run
    if not (stored := document(store, run, "report")):
        raise _no_report(read_status(store, run))
    print(stored if args.json else _render(stored, args.sarif))


def _render(stored: str, sarif: bool) -> str:
    from engine.report.markdown import render_markdown
    from engine.report.model import Report
    from engine.report.sarif import render_sarif

    return (render_sarif if sarif else render_markdown)(Report.model_validate_json(stored))


def _no_report(run: Json) -> UserError:
    if run["phase"] != "done":
        return UserError(f"Run {run['run']} has no report yet.", "See `fleet-command status`.", exit_code=STILL_WAITING)
    why = run["error"] or ("it was a dry run." if run["plan"] else "it was stopped before authorization.")
    return UserError(f"Run {run['run']} has no report: {why}")
