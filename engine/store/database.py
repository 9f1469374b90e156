"""The connection to the state database: transactions, and waiting for them."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from engine import environment
from engine.store import doorbell
from engine.store.home import state_home
from engine.store.locks import Lock
from engine.store.migrations import migrate
from engine.store.space import await_space

FALLBACK_POLL_S = 5.0
_BUSY_TIMEOUT_S = 60.0

T = TypeVar("T")


class Store:
    """One connection, for one thread. Every repository and crew of a user shares the database."""

    def __init__(self, home: str | None = None) -> None:
        self.home = home or state_home()
        os.makedirs(self.home, mode=0o700, exist_ok=True)
        if environment.LANE in os.environ:  # a failed call would end a script, and cost an honest lane its verdict
            await_space(self.home)
        path = self.path("state.db")
        if not os.path.exists(path):
            os.chmod(self.home, 0o700)
        self.db = sqlite3.connect(path, timeout=_BUSY_TIMEOUT_S, isolation_level=None)
        migrate(self.db, path)
        self.db.execute("PRAGMA synchronous = NORMAL")
        self._rings: set[str] = set()

    def path(self, *parts: str) -> str:
        """A path under the state folder."""
        return os.path.join(self.home, *parts)

    def lock(self, name: str) -> Lock:
        return Lock(self.path("locks", name))

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One inside another joins it."""
        if self.db.in_transaction:
            yield self.db
            return
        self.db.execute("BEGIN IMMEDIATE")
        rings = self._rings = set()
        with self.db:
            yield self.db
        for topic in rings:
            doorbell.ring(self.home, topic)

    def ring(self, topic: str) -> None:
        """Wake the listeners of `topic`; inside a transaction, once it has committed."""
        if self.db.in_transaction:
            self._rings.add(topic)
        else:
            doorbell.ring(self.home, topic)

    def listen(self, *topics: str) -> doorbell.Bell:
        return doorbell.Bell(self.home, *topics)

    def wait_for(self, topic: str, look: Callable[[], T | None], timeout: float | None) -> T | None:
        """The first truthy result of `look`, tried now and after each ring; None once `timeout` has run out."""
        if (found := look()) or timeout == 0:
            return found or None
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        with self.listen(topic) as bell:
            while not (found := look()):
                if (left := deadline - time.monotonic()) <= 0:
                    return None
                bell.wait(min(left, FALLBACK_POLL_S))
        return found

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
