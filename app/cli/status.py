"""`status` and `runs`."""

import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from app.cli import here
from app.cli.common import emit, handle, table
from engine.store.database import Store
from engine.text import count, one_line

if TYPE_CHECKING:
    from engine.conduct.view import RunView


def status(parser: ArgumentParser) -> None:
    handle(parser, _status)


def runs(parser: ArgumentParser) -> None:
    handle(parser, _runs)


def _status(args: Namespace) -> None:
    from engine.conduct.runs import load_view

    view = load_view(*here.latest())
    emit(args, view.model_dump(mode="json", exclude={"probes": {"__all__": {"items"}}}), lambda: _render(view))


def _render(view: "RunView") -> str:
    setup = view.setup
    head = f"Run {view.run} · {setup.name} · {setup.base_branch}@{setup.base[:7]} · {view.phase}"
    if view.plan and view.wave is not None and view.phase != "done":
        head += f" · wave {view.wave} · {view.slots_held} of {count(view.plan.budget.slots, 'slot')}"
    rows = [
        (it.fleet, it.wave, it.state, f"{it.slots}/{it.concurrency}", it.verdict, it.needs_you or it.reason or "")
        for it in view.lanes
    ]
    lanes = [table(("FLEET", "WAVE", "STATE", "SLOTS", "VERDICT", ""), rows)] if rows else []
    violations = [f"Violation by {one_line(it.fleet)}: {it.detail}" for it in view.violations]
    return "\n".join(filter(None, [head, *lanes, *violations, view.error, _what_next(view)]))


def _what_next(view: "RunView") -> str | None:
    if view.phase == "done":
        return "Read it with `fleet-command report`." if view.has_report else None
    if not view.conductor_pid:
        return "The conductor is dead. Restart it with `fleet-command resume`."
    if view.phase == "halted":
        return "End it with `fleet-command stop`, or go on with `fleet-command resume --merged-by-me`."
    if view.phase == "confirm":
        return "The plan awaits `fleet-command authorize`."
    if view.last_call:
        return "Last call: answer the parked gates, or go on with `fleet-command gate proceed`."
    shown = sum(bool(gate.round) for gate in view.gates)
    return f"{count(shown, 'gate')} to answer: `fleet-command gate list`." if shown else None


def _runs(args: Namespace) -> None:
    from engine.conduct.runs import list_runs

    repository = here.repository()
    found = list_runs(Store(), repository)
    rows = [
        (it.run, _when(it.started_at), it.phase, it.outcome, f"{it.verified}/{it.lanes}", it.filings) for it in found
    ]
    header = ("RUN", "STARTED", "PHASE", "OUTCOME", "VERIFIED", "FILINGS")
    emit(args, [it.model_dump(mode="json") for it in found], table(header, rows) if rows else "No run yet.")


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
