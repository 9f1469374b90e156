"""Looking at runs."""

from engine.conduct import status
from engine.conduct.ledger import Ledger
from engine.conduct.rules.state import Phase
from engine.conduct.status import run_topic
from engine.conduct.view import RunSummary, RunView
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.report.model import Report
from engine.store.database import Store
from engine.store.locks import Lock

__all__ = [
    "attend",
    "await_selection",
    "conductor_lock",
    "is_attended",
    "list_runs",
    "load_report",
    "load_view",
    "run_topic",
]


def list_runs(store: Store, repository: Repository) -> list[RunSummary]:
    """Newest first."""
    return list(map(RunSummary.model_validate, status.summaries(store, repository.common_dir)))


def load_view(store: Store, run: int) -> RunView:
    """Once the plan is authorized, probes come without their items."""
    return RunView.model_validate(status.read_status(store, run, queues=True))


def load_report(store: Store, run: int) -> Report | None:
    return Ledger(store, run).get("report", Report)


def conductor_lock(store: Store, run: int) -> Lock:
    return status.repository_lock(store, Ledger(store, run).repo)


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


def await_selection(store: Store, run: int) -> RunView:
    """The run once its probes have returned. Raises UserError if it cannot go on from there."""
    Ledger(store, run).await_state(lambda state: state.phase is not Phase.SELECT)
    view = load_view(store, run)
    if view.phase is Phase.DONE:
        raise UserError(view.error or f"Run {run} was stopped.")
    if not view.conductor_pid:
        raise UserError(view.error or f"Run {run} is live, but its conductor is dead.", "Try `fleet-command resume`.")
    return view
