"""Starting a run's detached conductor: one for each repository."""

import os
import subprocess
import threading

from engine import environment
from engine.conduct.ledger import Ledger
from engine.conduct.rules.state import Phase
from engine.conduct.status import repository_lock, run_topic
from engine.crew.summons import anonymous_environment
from engine.errors import UserError
from engine.store.database import Store
from engine.store.locks import Lock

_HANDOVER_S = 30.0
"""How long the last run's conductor may take to exit."""


def restart_conductor(ledger: Ledger) -> bool:
    """Start a conductor unless the run has one or has ended, and say whether we did."""
    with starting(ledger.store, ledger.repo):
        if ledger.conductor_pid() or ledger.state().phase is Phase.DONE:
            return False
        spawn(ledger, take_over(ledger.store, ledger.repo))
        return True


def starting(store: Store, repo: str) -> Lock:
    return Lock(f"{repository_lock(store, repo).path}-starting")


def take_over(store: Store, repo: str) -> Lock:
    lock = repository_lock(store, repo)
    if not lock.acquire(_HANDOVER_S):
        raise UserError("Another conductor still holds this repository.", "Try again once it has exited.")
    return lock


def spawn(ledger: Ledger, lock: Lock) -> None:
    """The child inherits the lock, so the run is never seen without a conductor while one is starting."""
    try:
        os.makedirs(ledger.places.folder, exist_ok=True)
        with open(ledger.places.file("conductor.log"), "ab") as log:
            conductor = subprocess.Popen(
                [environment.executable(), "conduct", str(ledger.run)],
                cwd=ledger.places.folder,
                env=anonymous_environment(ledger.store),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fd],
                start_new_session=True,
            )
    finally:
        os.close(lock.fd)
    threading.Thread(target=conductor.wait, daemon=True).start()  # or a console would keep its zombie
    with ledger.store.transaction() as db:
        db.execute("UPDATE runs SET conductor_pid = ?, error = NULL WHERE id = ?", (conductor.pid, ledger.run))
        ledger.store.ring(run_topic(ledger.run))
