"""Doing recorded jobs, each in a thread, and posting what came of them."""

import errno
import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from engine.conduct.jobs import assigning, judging, launching, notifying, reporting, selecting
from engine.conduct.jobs.desk import Desk, Shared
from engine.conduct.ledger import Ledger, load
from engine.conduct.rules import effects
from engine.conduct.rules.events import Event
from engine.conduct.rules.state import Progress, Run
from engine.environment import redact
from engine.errors import UserError
from engine.store.database import Store
from engine.verify.retry import with_one_retry

RETRY_S = 2.0
Post = Callable[[Event | Exception, int | None], None]

log = logging.getLogger(__name__)


def _twice(do: Callable[[Desk, Any], Event]) -> Callable[[Desk, Any], Event]:
    return lambda desk, job: with_one_retry(partial(do, desk, job))


# Each job: what does it, and what to say if it fails. With nothing to say, the conductor ends and can be resumed.
JOBS: dict[type[effects.Job], tuple[Callable[[Desk, Any], Event], Callable[[Desk, Any, str], Event] | None]] = {
    effects.ProbeFleet: (selecting.probe, None),
    effects.Reprobe: (selecting.reprobe, None),
    effects.Prepare: (launching.prepare, launching.could_not_prepare),
    effects.Launch: (launching.launch, launching.could_not_launch),
    effects.Close: (launching.close, launching.could_not_close),
    effects.BuildAssignment: (assigning.build, None),
    effects.Verify: (_twice(judging.verify), judging.could_not_verify),
    effects.AuditMerges: (_twice(judging.audit), judging.could_not_audit),
    effects.Notify: (notifying.notify, None),
    effects.WriteReport: (reporting.write_report, None),
}


def is_out_of_space(error: BaseException | None) -> bool:
    """A fault of the machine, which passes, and must not be blamed on a lane."""
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return isinstance(error, UserError) and "No space left on device" in error.cause


def in_background(task: Callable[[], None], post: Post) -> None:
    """Run `task` in a thread, again while the disk is full. Any other error is posted, and ends the conductor."""

    def persist() -> None:
        while True:
            try:
                return task()
            except Exception as error:
                if not is_out_of_space(error):
                    return post(error, None)
                log.warning("waiting for space: %s", error)
                time.sleep(RETRY_S)

    threading.Thread(target=persist, daemon=True).start()


class Workers:
    def __init__(self, ledger: Ledger, post: Post) -> None:
        self._ledger, self._post = ledger, post
        self._shared = Shared(ledger.setup.choices.budget.slots)
        self._last_started = 0

    def follow(self, state: Run) -> None:
        """Start the jobs recorded since the last call, and cut short the ones that are no longer wanted."""
        for fleet in state.probing if state.stopping else set(state.probes_skipped) & set(state.probing):
            self._shared.cancel("probe", fleet).set()
        for lane in state.lanes.values():
            if (lane.ending or lane.skipped) and lane.progress in (Progress.LAUNCHING, Progress.REPROBING):
                self._shared.cancel("lane", lane.fleet).set()
        query = "SELECT id, kind, body FROM jobs WHERE id > ? AND run = ? ORDER BY id"
        for number, kind, body in self._ledger.store.db.execute(
            query, (self._last_started, self._ledger.run)
        ).fetchall():
            self._last_started = number
            in_background(partial(self._work, number, load(getattr(effects, kind), body)), self._post)

    def _work(self, number: int, job: effects.Job) -> None:
        self._post(self._attempt(job), number)

    def _attempt(self, job: effects.Job) -> Event:
        do, on_failure = JOBS[type(job)]
        with Store(self._ledger.store.home) as store:
            desk = Desk(store, self._ledger.run, self._ledger.setup, self._shared)
            try:
                return do(desk, job)
            except Exception as error:
                if not on_failure or is_out_of_space(error):
                    raise
                if not isinstance(error, UserError):
                    log.exception("%s failed", job)
                return on_failure(desk, job, redact(str(error)))
