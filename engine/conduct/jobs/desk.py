"""What a job works with."""

import math
import threading

from engine.conduct.ledger import Ledger
from engine.conduct.probing import Prober
from engine.conduct.view import Setup
from engine.crew.registry import Member, get_member
from engine.lane.documents import Mergeable
from engine.store.database import Store
from engine.verify.model import Audit

_LAUNCHES_AT_ONCE = 4


class Shared:
    """What one conductor's jobs have in common."""

    def __init__(self, slots: int) -> None:
        self.prober = Prober(slots)
        self.launching = threading.Semaphore(_LAUNCHES_AT_ONCE)
        self.judging = threading.Lock()
        self.last_audit = (-math.inf, Audit())
        """When it began, and what it found."""
        self.ordering = threading.Lock()
        self.merge_order: tuple[object, list[Mergeable]] = (None, [])
        """The last one worked out, and what it depended on."""
        self._cancels: dict[tuple[str, str], threading.Event] = {}

    def cancel(self, what: str, fleet: str) -> threading.Event:
        return self._cancels.setdefault((what, fleet), threading.Event())


class Desk(Ledger):
    """The run's ledger on the job's own connection."""

    def __init__(self, store: Store, run: int, setup: Setup, shared: Shared) -> None:
        super().__init__(store, run)
        self.setup, self.shared = setup, shared

    @property
    def director(self) -> Member:
        director = self.director_id()
        assert director, "the run has not been prepared"
        return get_member(self.store, director)
