"""Starting a run, and its detached conductor."""

import json
import os
import subprocess
import threading
import time

from engine import environment
from engine.conduct.choosing import fleets_to_probe, read_setup
from engine.conduct.ledger import Ledger, dump
from engine.conduct.options import RunOptions
from engine.conduct.places import new_token
from engine.conduct.rules.events import Began
from engine.conduct.rules.state import Phase, Run
from engine.conduct.status import repository_lock, run_topic
from engine.crew.summons import anonymous_environment
from engine.errors import UserError
from engine.hosts import programs
from engine.hosts.git.repository import Repository
from engine.lane.requests import submit
from engine.store.database import Store
from engine.store.locks import Lock

__all__ = ["RunOptions", "restart_conductor", "start_run"]

_HANDOVER_S = 30.0
"""How long the last run's conductor may take to exit."""


def start_run(store: Store, repository: Repository, options: RunOptions) -> int:
    """The repository's live run, or else a new one with its conductor started."""
    with _starting(store, repository.common_dir):
        query = "SELECT id, options FROM runs WHERE repo = ? AND phase != 'done'"
        if live := store.db.execute(query, (repository.common_dir,)).fetchone():
            if options not in (RunOptions(), RunOptions(**json.loads(live[1]))):
                raise UserError(
                    f"Run {live[0]} is live on this repository, and these flags would apply only to a new run.",
                    "Leave them out to join it, or end it with `fleet-command stop`.",
                )
            return int(live[0])
        setup = read_setup(repository, options)
        repository.require_identity()
        programs.require("git")
        programs.require("tmux")
        lock = _take_over(store, repository.common_dir)
        with store.transaction() as db:
            run = db.execute(
                "INSERT INTO runs (repo, token, started_at, phase, options) VALUES (?, ?, ?, ?, ?)",
                (repository.common_dir, new_token(), time.time(), Phase.SELECT, json.dumps(options._asdict())),
            ).lastrowid
            assert run
            ledger = Ledger(store, run)
            ledger.put("setup", dump(setup))
            ledger.keep_state(state := Run(dry_run=setup.dry_run), dump(state))
            submit(store, run, None, Began.__name__, dump(Began(roster=fleets_to_probe(setup))))
        _spawn(ledger, lock)
        return run


def restart_conductor(ledger: Ledger) -> bool:
    """Start a conductor unless the run has one or has ended, and say whether we did."""
    with _starting(ledger.store, ledger.repo):
        if ledger.conductor_pid() or ledger.state().phase is Phase.DONE:
            return False
        _spawn(ledger, _take_over(ledger.store, ledger.repo))
        return True


def _starting(store: Store, repo: str) -> Lock:
    return Lock(f"{repository_lock(store, repo).path}-starting")


def _take_over(store: Store, repo: str) -> Lock:
    lock = repository_lock(store, repo)
    if not lock.acquire(_HANDOVER_S):
        raise UserError("Another conductor still holds this repository.", "Try again once it has exited.")
    return lock


def _spawn(ledger: Ledger, lock: Lock) -> None:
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
