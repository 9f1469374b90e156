"""Ending everything that a pane started, including what left its terminal."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress

import psutil

_GRACE_S = 2.0
_KILL_S = 5.0
_LOOK_S = 0.01


def started_by(leader: int | None, marks: Mapping[str, str]) -> set[psutil.Process]:
    """The processes in the session of `leader` or with `marks` in their environment, and their descendants."""
    pending, children = [], dict[int, list[psutil.Process]]()
    for pid in set(psutil.pids()) - {os.getpid()}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children.setdefault(process.ppid(), []).append(process)
            if os.getsid(pid) == leader or marks.items() <= process.environ().items():
                pending.append(process)
    found = set()
    while pending:
        found.add(process := pending.pop())
        pending += children.pop(process.pid, [])
    return found


def end(processes: set[psutil.Process], marks: Mapping[str, str]) -> list[int]:
    """Ask them to end, then kill those left and any that they started meanwhile. Returns the pids that survive."""
    for process in processes:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + _GRACE_S
    while (processes := set(filter(_alive, processes))) and time.monotonic() < deadline:
        time.sleep(_LOOK_S)
    deadline = time.monotonic() + _KILL_S
    while (processes := set(filter(_alive, processes | started_by(None, marks)))) and time.monotonic() < deadline:
        for process in processes:
            with suppress(psutil.Error):
                process.kill()
        time.sleep(_LOOK_S)
    return sorted(process.pid for process in processes)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
