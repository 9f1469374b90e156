"""Waiting out a full disk."""

import os
import sys
import time

from engine.limits import MAX_DOCUMENT

_NEEDED = 2 * MAX_DOCUMENT
_LOOK_AGAIN_S = 0.5


def await_space(folder: str) -> None:
    """Return once the largest thing that a call may store fits."""
    if _is_full(folder):
        print(f"fleet-command: waiting for free space in {folder}.", file=sys.stderr)
        while _is_full(folder):
            time.sleep(_LOOK_AGAIN_S)


def _is_full(folder: str) -> bool:
    disk = os.statvfs(folder)
    return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _NEEDED
