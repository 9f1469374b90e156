"""Starting a run."""

import json
import time

from engine.conduct.choosing import fleets_to_probe, read_setup
from engine.conduct.ledger import Ledger, dump
from engine.conduct.options import RunOptions
from engine.conduct.places import new_token
from engine.conduct.rules.events import Began
from engine.conduct.rules.state import Phase, Run
from engine.conduct.spawning import spawn, starting, take_over
from engine.errors import UserError
from engine.hosts import programs
from engine.hosts.git.repository import Repository
from engine.lane.requests import submit
from engine.store.database import Store

__all__ = ["RunOptions", "start_run"]


def start_run(store: Store, repository: Repository, options: RunOptions) -> int:
    """The repository's live run, or else a new one with its conductor started."""
    with starting(store, repository.common_dir):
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
        lock = take_over(store, repository.common_dir)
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
        spawn(ledger, lock)
        return run
