"""File locks. The kernel frees one when its holders die, so none is ever stale."""

import fcntl
import os
import time

_RETRY_S = 0.005


class Lock:
    """An exclusive lock on `path`, between processes and between threads. As a context manager it waits for ever."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.fd = -1

    def acquire(self, timeout: float | None = None, *, shared: bool = False) -> bool:
        """Take the lock, or return False after `timeout` seconds. Shared holders keep out only an exclusive one."""
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        deadline = time.monotonic() + (timeout or 0)
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        while not _take(fd, mode | (0 if timeout is None else fcntl.LOCK_NB)):
            if time.monotonic() >= deadline:
                os.close(fd)
                return False
            time.sleep(_RETRY_S)
        self.fd = fd
        return True

    def release(self) -> None:
        """Free it, also for children that inherited `fd`."""
        fcntl.flock(self.fd, fcntl.LOCK_UN)
        os.close(self.fd)
        self.fd = -1

    def held(self) -> bool:
        """Whether anyone holds it exclusively. A look takes the lock for an instant, so acquire with a time-out."""
        try:
            fd = os.open(self.path, os.O_RDONLY)
        except FileNotFoundError:
            return False
        try:
            return not _take(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)
        finally:
            os.close(fd)

    def vacant(self, timeout: float = 0) -> bool:
        """Whether every holder, shared ones too, is gone within `timeout` seconds."""
        if taken := self.acquire(timeout):
            self.release()
        return taken

    def __enter__(self) -> "Lock":
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


def _take(fd: int, operation: int) -> bool:
    try:
        fcntl.flock(fd, operation)
    except BlockingIOError:
        return False
    return True
