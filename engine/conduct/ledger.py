"""One run's rows in the database."""

import hashlib
import os
import time
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeVar

from pydantic import TypeAdapter

from engine.conduct.places import Places
from engine.conduct.rules.state import Run
from engine.conduct.view import Setup
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.plan.model import Plan, Probe
from engine.store.database import Store
from engine.store.locks import Lock

LOOK_AGAIN_S = 0.5
"""A conductor's death rings no bell."""

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def dump(value: object) -> str:
    return _adapter(type(value)).dump_json(value).decode()  # type: ignore[arg-type]


def load(kind: type[T], text: str) -> T:
    value: T = _adapter(kind).validate_json(text)  # type: ignore[arg-type]
    return value


def run_topic(run: int) -> str:
    """Rung on every change that viewers could see."""
    return f"run-{run}"


def repository_lock(store: Store, repo: str) -> Lock:
    """Held by the repository's one conductor."""
    return store.lock(f"conductor-{hashlib.sha256(os.fsencode(repo)).hexdigest()[:16]}")


class Ledger:
    def __init__(self, store: Store, run: int) -> None:
        row = store.db.execute("SELECT repo, token FROM runs WHERE id = ?", (run,)).fetchone()
        if not row:
            raise UserError(f"There is no run {run}.", "`fleet-command runs` lists them.")
        self.store, self.run = store, run
        self.repo: str = row[0]
        self.places = Places(store.home, run, row[1])

    def put(self, kind: str, body: str, fleet: str = "") -> None:
        with self.store.transaction() as db:
            db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", (self.run, kind, fleet, body))
            self.store.ring(run_topic(self.run))

    def get(self, kind: str, model: type[T], fleet: str = "") -> T | None:
        query = "SELECT body FROM documents WHERE run = ? AND kind = ? AND fleet = ?"
        row = self.store.db.execute(query, (self.run, kind, fleet)).fetchone()
        return load(model, row[0]) if row else None

    def need(self, kind: str, model: type[T]) -> T:
        found = self.get(kind, model)
        assert found is not None, f"run {self.run} has no {kind}"
        return found

    def by_fleet(self, kind: str, model: type[T]) -> dict[str, T]:
        rows = self.store.db.execute("SELECT fleet, body FROM documents WHERE run = ? AND kind = ?", (self.run, kind))
        return {fleet: load(model, body) for fleet, body in rows.fetchall()}

    def note(self, text: str, fleet: str | None = None) -> None:
        with self.store.transaction() as db:
            db.execute(
                "INSERT INTO feed (run, at, fleet, text) VALUES (?, ?, ?, ?)", (self.run, time.time(), fleet, text)
            )
            self.store.ring(run_topic(self.run))

    def set_error(self, error: str | None) -> None:
        with self.store.transaction() as db:
            db.execute("UPDATE runs SET error = ? WHERE id = ?", (error, self.run))
            self.store.ring(run_topic(self.run))

    @cached_property
    def setup(self) -> Setup:
        return self.need("setup", Setup)

    @cached_property
    def plan(self) -> Plan:
        return self.need("plan", Plan)

    @property
    def repository(self) -> Repository:
        return Repository(self.setup.root, self.repo)

    def state(self) -> Run:
        return self.need("state", Run)

    def await_state(self, wanted: Callable[[Run], bool]) -> Run:
        """The state once it is `wanted`, or once there is no conductor to make it so."""
        with self.store.listen(run_topic(self.run)) as bell:
            while self.conductor_pid() and not wanted(self.state()):
                bell.wait(LOOK_AGAIN_S)
        return self.state()

    def probes(self) -> dict[str, Probe]:
        return self.by_fleet("probe", Probe)

    def director_id(self) -> int | None:
        found: int | None = self.store.db.execute("SELECT director FROM runs WHERE id = ?", (self.run,)).fetchone()[0]
        return found

    def conductor_pid(self) -> int | None:
        """None unless this run's conductor is alive."""
        query = "SELECT conductor_pid FROM runs WHERE id = ? AND phase != 'done'"
        row = self.store.db.execute(query, (self.run,)).fetchone()
        return row[0] if row and repository_lock(self.store, self.repo).held() else None
