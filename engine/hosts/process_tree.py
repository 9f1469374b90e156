"""Ending everything that a program started, including what left its terminal."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress

import psutil

_GRACE_S = 2.0
_KILL_S = 5.0
_LOOK_S = 0.01


class ProcessTree:
    """The processes in the session of `leader` or with all of `marks` in their environment, and their descendants."""

    def __init__(self, leader: int | None, marks: Mapping[str, str]) -> None:
        if not marks:
            raise ValueError("Without marks, every process would match.")
        self._marks = marks
        self._found = self._search(leader)

    def _search(self, leader: int | None) -> set[psutil.Process]:
        pending, children = [], dict[int, list[psutil.Process]]()
        for pid in set(psutil.pids()) - {os.getpid()}:
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                children.setdefault(process.ppid(), []).append(process)
                if os.getsid(pid) == leader or self._marks.items() <= process.environ().items():
                    pending.append(process)
        found = set()
        while pending:
            found.add(process := pending.pop())
            pending += children.pop(process.pid, [])
        return found

    def end(self) -> list[int]:
        """Ask them to end, then kill those left and any that they started meanwhile. Returns the pids that survive."""
        left = self._found
        for process in left:
            with suppress(psutil.Error):
                process.terminate()
        deadline = time.monotonic() + _GRACE_S
        while (left := set(filter(_alive, left))) and time.monotonic() < deadline:
            time.sleep(_LOOK_S)
        deadline = time.monotonic() + _KILL_S
        while (left := set(filter(_alive, left | self._search(None)))) and time.monotonic() < deadline:
            for process in left:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(_LOOK_S)
        return sorted(process.pid for process in left)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
