"""Following a run from outside the UI's thread."""

import fcntl
import gc
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from engine.conduct.runs import attend, conductor_lock, load_view, run_topic
from engine.conduct.view import RunView
from engine.store.database import Store

_SHORTEST_GAP_S = 0.03
_LOST_RING_S = 30.0
_LONGEST_TURN_S = 0.0005
"""The UI's thread waits this long for the interpreter after each system call, while a view is being loaded."""


class Follower:
    """Hands each new view of a run to `deliver`, woken by the doorbell or by the conductor's death."""

    def __init__(self, run: int, deliver: Callable[[RunView], None]) -> None:
        self._run = run
        self._deliver = deliver
        self._mourner: threading.Thread | None = None

    def follow(self, leave: threading.Event) -> None:
        """Attend the run until it is done, or until `leave` is set and the bell next rings."""
        sys.setswitchinterval(_LONGEST_TURN_S)
        with ExitStack() as stack:
            store = stack.enter_context(Store())
            bell = stack.enter_context(store.listen(run_topic(self._run)))
            stack.callback(attend(store, self._run).release)
            last = None
            while not leave.is_set():
                began = time.monotonic()
                view = load_view(store, self._run)
                if view != last:
                    self._deliver(view)
                    if last is None:
                        gc.freeze()  # all is imported now, and a full collection through it would stall the screen
                    last = view
                if view.phase == "done":
                    return
                if view.conductor_pid:
                    self._watch_conductor(store)
                # The rings of a burst meanwhile become one, and a large run gets at most a third of a core.
                leave.wait(max(_SHORTEST_GAP_S, 2 * (time.monotonic() - began)))
                bell.wait(_LOST_RING_S)

    def _watch_conductor(self, store: Store) -> None:
        if self._mourner is None:
            self._mourner = threading.Thread(
                target=self._ring_at_death, args=(conductor_lock(store, self._run).path,), daemon=True
            )
            self._mourner.start()

    def _ring_at_death(self, lock: str) -> None:
        """A death rings nothing, but frees the conductor's lock. A shared lock does not pass for a conductor."""
        with open(lock) as file:
            fcntl.flock(file, fcntl.LOCK_SH)
        self._mourner = None
        with Store() as store:
            store.ring(run_topic(self._run))
