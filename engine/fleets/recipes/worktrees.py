"""The places where a lane's items are worked. Making a worktree is slow, so one is reused between items."""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def idle_marker(worktree: str) -> Path:
    """Present while the worktree is clean and no worker is in it."""
    return Path(f"{worktree}.idle")


class WorktreePool:
    """Lends paths, one thread at a time. A worktree that a killed worker left is never lent: it keeps that work."""

    def __init__(self, workspace: str) -> None:
        self._workspace = workspace
        self._lent: set[str] = set()
        self._lock = threading.Lock()

    @contextmanager
    def lend(self) -> Iterator[str]:
        paths = (os.path.join(self._workspace, f"tree-{number}") for number in itertools.count(1))
        with self._lock:
            path = next(path for path in paths if path not in self._lent and _is_usable(path))
            self._lent.add(path)
        try:
            yield path
        finally:
            self._lent.remove(path)


def _is_usable(path: str) -> bool:
    return idle_marker(path).exists() or not os.path.exists(path)
