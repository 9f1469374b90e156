"""Runs as JSON, straight from the database. Standard library only, as scripts ask all day.

The conductor stores what the rules show with each change, so a viewer needs neither them nor the run's state.
"""

import hashlib
import json
import os
from typing import Any

from engine.conduct.places import Places
from engine.crew.registry import get_member, members
from engine.errors import UserError
from engine.store.database import Store
from engine.store.locks import Lock

Json = dict[str, Any]
"""Shaped as the models in `engine.conduct.view`."""

_FEED_LINES = 200


def run_topic(run: int) -> str:
    """Rung on every change that viewers could see."""
    return f"run-{run}"


def repository_lock(store: Store, repo: str) -> Lock:
    """Held by the repository's one conductor."""
    return store.lock(f"conductor-{hashlib.sha256(os.fsencode(repo)).hexdigest()[:16]}")


def latest_run(store: Store, repo: str) -> int | None:
    found: int | None = store.db.execute("SELECT max(id) FROM runs WHERE repo = ?", (repo,)).fetchone()[0]
    return found


def locate(store: Store, run: int) -> tuple[str, Places]:
    """The run's repository and its folders."""
    if row := store.db.execute("SELECT repo, token FROM runs WHERE id = ?", (str(run),)).fetchone():
        return row[0], Places(store.home, run, row[1])
    raise UserError(f"There is no run {run}.", "`fleet-command runs` lists them.")


def document(store: Store, run: int, kind: str, fleet: str = "") -> str | None:
    query = "SELECT body FROM documents WHERE run = ? AND kind = ? AND fleet = ?"
    row = store.db.execute(query, (str(run), kind, fleet)).fetchone()
    return str(row[0]) if row else None


def documents(store: Store, run: int, kind: str) -> dict[str, str]:
    """By fleet."""
    return dict(store.db.execute("SELECT fleet, body FROM documents WHERE run = ? AND kind = ?", (run, kind)))


def conductor_pid(store: Store, run: int) -> int | None:
    """None unless this run's conductor is alive."""
    row = store.db.execute("SELECT conductor_pid, repo FROM runs WHERE id = ? AND phase != 'done'", (run,)).fetchone()
    return row[0] if row and repository_lock(store, row[1]).held() else None


def summaries(store: Store, repo: str) -> list[Json]:
    """Newest first."""
    query = "SELECT id, started_at, phase, summary FROM runs WHERE repo = ? ORDER BY id DESC"
    unreported = {"outcome": None, "lanes": 0, "verified": 0, "filings": 0}
    return [
        {"run": run, "started_at": started_at, "phase": phase, **(json.loads(summary) if summary else unreported)}
        for run, started_at, phase, summary in store.db.execute(query, (repo,))
    ]


def read_status(store: Store, run: int, *, queues: bool = False) -> Json:
    """One consistent reading. With `queues`, the probes come with their items until the plan is authorized."""
    with store.db:
        store.db.execute("BEGIN")
        status = _status(store, run, queues)
    seems_dead = status["phase"] != "done" and not status["conductor_pid"]
    if seems_dead and store.db.execute("SELECT 1 FROM runs WHERE id = ? AND phase = 'done'", (run,)).fetchone():
        return read_status(store, run)  # its conductor did not die: it finished while we read
    return status


def _status(store: Store, run: int, queues: bool) -> Json:
    db, (_, places) = store.db, locate(store, run)
    shown, setup, plan = (json.loads(document(store, run, kind) or "null") for kind in ("shown", "setup", "plan"))
    director, error, summary = db.execute("SELECT director, error, summary FROM runs WHERE id = ?", (run,)).fetchone()
    live = get_member(store, director) if director and shown["phase"] != "done" else None
    panes = {member.id: (member.pane, member.mark or "") for member in members(store, live.crew)} if live else {}
    probes = documents(store, run, "probe" if queues and not plan else "depth")
    feed = db.execute("SELECT id, at, fleet, text FROM feed WHERE run = ? ORDER BY id DESC LIMIT ?", (run, _FEED_LINES))
    return {
        "run": run,
        "conductor_pid": conductor_pid(store, run),
        **shown,
        "lanes": _lanes(store, places, shown["lanes"], panes),
        "gates": [gate | _words_of(store, gate["id"]) for gate in shown["gates"]],
        "error": error,
        "has_report": bool(summary),
        "socket": live and live.socket,
        "director": director,
        "setup": setup,
        "probes": {fleet: json.loads(probe) for fleet, probe in probes.items()},
        "plan": plan,
        "feed": [dict(zip(("id", "at", "fleet", "text"), line, strict=True)) for line in feed][::-1],
    }


def _lanes(store: Store, places: Places, lanes: list[Json], panes: dict[int, tuple[str | None, str]]) -> list[Json]:
    done = dict(store.db.execute("SELECT fleet, count(*) FROM handoffs WHERE run = ? GROUP BY fleet", (places.run,)))
    ticked = """SELECT fleet, count(DISTINCT item.value) FROM gates, json_each(answer, '$.items') AS item
                WHERE run = ? AND answer IS NOT NULL GROUP BY fleet"""
    approved = dict(store.db.execute(ticked, (places.run,)))
    for lane in lanes:
        fleet, own = lane["fleet"], places.lane(lane["fleet"])
        lane["pane"], lane["pane_mark"] = panes.get(lane["member"], (None, ""))
        lane.update(items_done=done.get(fleet, 0), items_approved=approved.get(fleet))
        lane.update(log=own.log, worktree=own.worktree, workspace=own.workspace, branch_prefix=own.branch_prefix)
    return lanes


def _words_of(store: Store, gate: int) -> Json:
    text, options, items = store.db.execute("SELECT text, options, items FROM gates WHERE id = ?", (gate,)).fetchone()
    return {"text": text, "options": json.loads(options), "items": json.loads(items)}
