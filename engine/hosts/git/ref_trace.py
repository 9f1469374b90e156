"""The ref updates that a process tree made, from `GIT_TRACE_REFS`.

The trace names no repository, so an update may belong to any that those processes touched.
"""

import mmap
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from engine.hosts.git.reflogs import RefUpdate

# Nearly all of a trace is reads. Searching for a literal skips them at the speed of memory.
_UPDATE_MARK = re.compile(rb" \(F=0x| (?:rename|copy)_ref: ")
_UPDATE = re.compile(r'\d+: (\S+) \w+ -> ([0-9a-f]{40,64}) \(F=0x\w+, T=0x\w+\) "(.*)"$')
_RENAME = re.compile(r'(?:rename|copy)_ref: \S+ -> (\S+) "(.*)": 0$')


@dataclass
class _Progress:
    offset: int = 0
    updates: dict[RefUpdate, None] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


def trace_environment(path: str) -> dict[str, str]:
    """The variables that make git append its ref updates to `path`."""
    return {"GIT_TRACE_REFS": os.path.abspath(path)}


def traced_updates(path: str) -> list[RefUpdate]:
    """Each distinct update so far, in order. A repeated call reads only what was appended since."""
    with suppress(FileNotFoundError), open(path, "rb") as file:
        status = os.fstat(file.fileno())
        progress = _progress(path, status.st_ino)
        with progress.lock:
            if status.st_size < progress.offset:
                progress.offset = 0
            if status.st_size > progress.offset:
                with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as trace:
                    _read_on(trace, progress)
            return list(progress.updates)
    return []


@lru_cache(maxsize=1024)
def _progress(path: str, inode: int) -> _Progress:
    return _Progress()


def _read_on(trace: mmap.mmap, progress: _Progress) -> None:
    end = trace.rfind(b"\n") + 1  # git may be in the middle of a line
    for mark in _UPDATE_MARK.finditer(trace, progress.offset, end):
        line = trace[trace.rfind(b"\n", 0, mark.start()) + 1 : trace.find(b"\n", mark.end())]
        if update := _parse(line.decode(errors="surrogateescape")):
            progress.updates[update] = None
    progress.offset = end


def _parse(line: str) -> RefUpdate | None:
    if update := _UPDATE.search(line):
        return RefUpdate(*update.groups()) if update[2].strip("0") else None
    if rename := _RENAME.search(line):
        return RefUpdate(rename[1], "", rename[2])
    return None
