"""One run's rows in the database."""

import json
import time
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, TypeVar

from pydantic import TypeAdapter

from engine.conduct import status
from engine.conduct.rules.showing import shown
from engine.conduct.rules.state import Run
from engine.conduct.status import run_topic
from engine.conduct.view import Setup
from engine.hosts.git.repository import Repository
from engine.plan.model import Plan, Probe
from engine.store.database import Store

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


class Ledger:
    def __init__(self, store: Store, run: int) -> None:
        self.store, self.run = store, run
        self.repo, self.places = status.locate(store, run)

    def put(self, kind: str, body: str, fleet: str = "") -> None:
        with self.store.transaction() as db:
            db.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", (self.run, kind, fleet, body))
            self.store.ring(run_topic(self.run))

    def get(self, kind: str, model: type[T], fleet: str = "") -> T | None:
        body = status.document(self.store, self.run, kind, fleet)
        return load(model, body) if body else None

    def need(self, kind: str, model: type[T]) -> T:
        found = self.get(kind, model)
        assert found is not None, f"run {self.run} has no {kind}"
        return found

    def by_fleet(self, kind: str, model: type[T]) -> dict[str, T]:
        return {fleet: load(model, body) for fleet, body in status.documents(self.store, self.run, kind).items()}

    def keep_state(self, state: Run, stored: str) -> None:
        """`stored` is its dump."""
        with self.store.transaction() as db:
            self.put("state", stored)
            self.put("shown", json.dumps(shown(state)))
            db.execute("UPDATE runs SET phase = ?1 WHERE id = ?2 AND phase != ?1", (state.phase, self.run))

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
        return status.conductor_pid(self.store, self.run)
