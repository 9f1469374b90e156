"""Looking at runs."""

import json

from engine.conduct.ledger import Ledger, repository_lock, run_topic
from engine.conduct.rules.showing import lane_states, needs_you
from engine.conduct.rules.state import Gate, Phase, Run
from engine.conduct.view import FeedLine, GateKind, GateView, LaneView, RunSummary, RunView
from engine.crew.registry import Member, get_member, members
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.plan.model import Plan, Probe
from engine.report.model import Report
from engine.store.database import Store
from engine.store.locks import Lock

__all__ = [
    "attend",
    "await_selection",
    "conductor_lock",
    "is_attended",
    "latest_run",
    "list_runs",
    "load_report",
    "load_view",
    "run_topic",
]

_FEED_LINES = 200


def latest_run(store: Store, repository: Repository) -> int | None:
    query = "SELECT max(id) FROM runs WHERE repo = ?"
    found: int | None = store.db.execute(query, (repository.common_dir,)).fetchone()[0]
    return found


def list_runs(store: Store, repository: Repository) -> list[RunSummary]:
    """Newest first."""
    query = "SELECT id, started_at, phase, summary FROM runs WHERE repo = ? ORDER BY id DESC"
    unreported = {"outcome": None, "lanes": 0, "verified": 0, "filings": 0}
    return [
        RunSummary(run=run, started_at=started_at, phase=phase, **(json.loads(summary) if summary else unreported))
        for run, started_at, phase, summary in store.db.execute(query, (repository.common_dir,))
    ]


def load_report(store: Store, run: int) -> Report | None:
    return Ledger(store, run).get("report", Report)


def conductor_lock(store: Store, run: int) -> Lock:
    return repository_lock(store, Ledger(store, run).repo)


def attend(store: Store, run: int) -> Lock:
    """Held while a console is open, so that the conductor gives parked lanes a last call."""
    lock = _consoles_lock(store, run)
    lock.acquire(shared=True)
    return lock


def is_attended(store: Store, run: int) -> bool:
    lock = _consoles_lock(store, run)
    if unattended := lock.acquire(0):
        lock.release()
    return not unattended


def _consoles_lock(store: Store, run: int) -> Lock:
    return store.lock(f"consoles-{run}")


def load_view(store: Store, run: int) -> RunView:
    """One consistent reading. Once the plan is authorized, probes come without their items."""
    ledger = Ledger(store, run)
    with store.db:
        store.db.execute("BEGIN")
        view = _view(ledger, ledger.state())
    if view.phase is not Phase.DONE and not view.conductor_pid and ledger.state().phase is Phase.DONE:
        return load_view(store, run)  # its conductor did not die: it finished while we read
    return view


def await_selection(store: Store, run: int) -> RunView:
    """The run once its probes have returned. Raises UserError if it cannot go on from there."""
    Ledger(store, run).await_state(lambda state: state.phase is not Phase.SELECT)
    view = load_view(store, run)
    if view.phase is Phase.DONE:
        raise UserError(view.error or f"Run {run} was stopped.")
    if not view.conductor_pid:
        raise UserError(view.error or f"Run {run} is live, but its conductor is dead.", "Try `fleet-command resume`.")
    return view


def _view(ledger: Ledger, state: Run) -> RunView:
    db, run = ledger.store.db, ledger.run
    director_id, error, summary = db.execute(
        "SELECT director, error, summary FROM runs WHERE id = ?", (run,)
    ).fetchone()
    director = get_member(ledger.store, director_id) if director_id and state.phase is not Phase.DONE else None
    feed = db.execute("SELECT id, at, fleet, text FROM feed WHERE run = ? ORDER BY id DESC LIMIT ?", (run, _FEED_LINES))
    crew = {member.id: member for member in members(ledger.store, director.crew)} if director else {}
    return RunView(
        run=run,
        phase=state.phase,
        wave=state.wave,
        conductor_pid=ledger.conductor_pid(),
        setup=ledger.setup,
        probes=ledger.by_fleet("depth" if state.authorized_at else "probe", Probe),
        plan=ledger.get("plan", Plan),
        authorized_at=state.authorized_at,
        stopping=state.stopping,
        last_call=state.last_call,
        socket=director.socket if director else None,
        director=director_id,
        slots_held=state.slots,
        lanes=_lanes(ledger, state, crew),
        gates=[_gate(ledger, state, gate) for gate in state.gates if not gate.answered],
        violations=state.violations,
        feed=[FeedLine(id=line, at=at, fleet=fleet, text=text) for line, at, fleet, text in feed][::-1],
        error=error,
        has_report=bool(summary),
    )


def _lanes(ledger: Ledger, state: Run, crew: dict[int, Member]) -> list[LaneView]:
    db, shown = ledger.store.db, lane_states(state)
    done = dict(db.execute("SELECT fleet, count(*) FROM handoffs WHERE run = ? GROUP BY fleet", (ledger.run,)))
    ticked = """SELECT fleet, count(DISTINCT item.value) FROM gates, json_each(answer, '$.items') AS item
                WHERE run = ? AND answer IS NOT NULL GROUP BY fleet"""
    approved = dict(db.execute(ticked, (ledger.run,)))
    return [
        LaneView(
            fleet=fleet,
            wave=lane.wave,
            member=lane.member,
            state=shown[fleet],
            slots=lane.slots,
            concurrency=lane.concurrency,
            needs_you=needs_you(state, lane),
            verdict=lane.verdict,
            reason=lane.reason,
            items_done=done.get(fleet, 0),
            items_approved=approved.get(fleet),
            started_at=lane.started_at,
            ended_at=lane.ended_at,
            pane=member.pane if (member := crew.get(lane.member or 0)) else None,
            pane_mark=(member.mark if member else None) or "",
            log=(places := ledger.places.lane(fleet)).log,
            worktree=places.worktree,
            workspace=places.workspace,
            branch_prefix=places.branch_prefix,
        )
        for fleet, lane in state.lanes.items()
    ]


def _gate(ledger: Ledger, state: Run, gate: Gate) -> GateView:
    query = "SELECT text, options, items FROM gates WHERE id = ?"
    text, options, items = ledger.store.db.execute(query, (gate.id,)).fetchone()
    return GateView(
        id=gate.id,
        fleet=gate.fleet,
        wave=gate.wave,
        round=gate.round,
        kind=GateKind.FORK if gate.fork else GateKind.GATE,
        parked=gate.parked,
        concurrency=state.lanes[gate.fleet].concurrency,
        text=text,
        options=json.loads(options),
        items=json.loads(items),
    )
