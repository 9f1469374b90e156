"""`status` and `runs`. Standard library only."""

import time
from argparse import ArgumentParser, Namespace

from app.cli import here
from app.cli.common import emit, handle, table
from engine.conduct.status import Json, read_status, summaries
from engine.store.database import Store
from engine.text import count, one_line


def status(parser: ArgumentParser) -> None:
    handle(parser, _status)


def runs(parser: ArgumentParser) -> None:
    handle(parser, _runs)


def _status(args: Namespace) -> None:
    run = read_status(*here.latest())
    emit(args, run, lambda: _render(run))


def _render(run: Json) -> str:
    setup = run["setup"]
    head = f"Run {run['run']} · {setup['name']} · {setup['base_branch']}@{setup['base'][:7]} · {run['phase']}"
    if run["wave"] is not None and run["phase"] != "done":
        head += f" · wave {run['wave']} · {run['slots_held']} of {count(run['plan']['budget']['slots'], 'slot')}"
    lanes = run["lanes"] and table(("FLEET", "WAVE", "STATE", "SLOTS", "VERDICT", ""), map(_lane_row, run["lanes"]))
    violations = [f"Violation by {one_line(it['fleet'])}: {it['detail']}" for it in run["violations"]]
    return "\n".join(filter(None, [head, lanes, *violations, run["error"], _what_next(run)]))


def _lane_row(lane: Json) -> tuple[object, ...]:
    slots, why = f"{lane['slots']}/{lane['concurrency']}", lane["needs_you"] or lane["reason"] or ""
    return lane["fleet"], lane["wave"], lane["state"], slots, lane["verdict"], why


def _what_next(run: Json) -> str | None:
    if run["phase"] == "done":
        return "Read it with `fleet-command report`." if run["has_report"] else None
    if not run["conductor_pid"]:
        return "The conductor is dead. Restart it with `fleet-command resume`."
    if run["phase"] == "halted":
        return "End it with `fleet-command stop`, or go on with `fleet-command resume --merged-by-me`."
    if run["phase"] == "confirm":
        return "The plan awaits `fleet-command authorize`."
    if run["last_call"]:
        return "Last call: answer the parked gates, or go on with `fleet-command gate proceed`."
    shown = sum(bool(gate["round"]) for gate in run["gates"])
    return f"{count(shown, 'gate')} to answer: `fleet-command gate list`." if shown else None


def _runs(args: Namespace) -> None:
    repository = here.repository()
    found = summaries(Store(), repository.common_dir)
    header = ("RUN", "STARTED", "PHASE", "OUTCOME", "VERIFIED", "FILINGS")
    emit(args, found, lambda: table(header, map(_run_row, found)) if found else "No run yet.")


def _run_row(run: Json) -> tuple[object, ...]:
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(run["started_at"]))
    return run["run"], started, run["phase"], run["outcome"], f"{run['verified']}/{run['lanes']}", run["filings"]
