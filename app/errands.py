"""Work that blocks, done in threads, with its outcome handed back to the UI."""

import sqlite3
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from engine.errors import UserError

T = TypeVar("T")


class Errands:
    """`hand_back` is called from any thread, with something to call in the UI's."""

    def __init__(self, hand_back: Callable[[Callable[[], object]], object]) -> None:
        self._hand_back = hand_back
        self._awaited: list[threading.Thread] = []

    def run(
        self,
        work: Callable[[], T],
        then: Callable[[T], object] | None,
        refused: Callable[[UserError], object],
        *,
        endless: bool = False,
    ) -> None:
        """A bug in `work` is raised in the UI's thread. `finish` does not wait for `endless` work."""

        def attempt() -> None:
            try:
                result = work()
            except UserError as error:
                self._hand_back(partial(refused, error))
            except (OSError, sqlite3.DatabaseError) as error:  # a full disk or a damaged file
                self._hand_back(partial(refused, UserError(f"{error}.", "`fleet-command doctor` checks this machine.")))
            except Exception as bug:
                self._hand_back(partial(_raise, bug))
            else:
                if then:
                    self._hand_back(partial(then, result))

        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        if not endless:
            self._awaited = [*filter(threading.Thread.is_alive, self._awaited), thread]

    def finish(self, timeout: float) -> None:
        """Wait for what is under way, so that quitting right after an answer does not lose it."""
        deadline = time.monotonic() + timeout
        for thread in self._awaited:
            thread.join(max(deadline - time.monotonic(), 0))


def _raise(bug: Exception) -> None:
    raise bug
