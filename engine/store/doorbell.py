"""Waking other processes without polling.

A listener owns a FIFO in the topic's folder, and a ring writes a byte to each. FIFOs, unlike sockets, have no limit on
their path and work in sandboxes. A ring says only "look again", so a lost one costs no more than the fallback poll.
"""

import errno
import os
import select
from contextlib import suppress


class Bell:
    """Hears the rings of `topics` from its creation on. Close it, or use it as a context manager."""

    def __init__(self, home: str, *topics: str) -> None:
        name = os.urandom(8).hex()
        unheard = os.path.join(home, "bells", f".{name}")
        self._paths = [os.path.join(home, "bells", topic, name) for topic in topics]
        for path in self._paths:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        os.mkfifo(unheard, 0o600)
        # Opened before it is linked in, as a ringer removes any FIFO that has no reader.
        self._fd = os.open(unheard, os.O_RDWR | os.O_NONBLOCK)
        for path in self._paths:
            os.link(unheard, path)
        os.unlink(unheard)

    def wait(self, timeout: float | None) -> bool:
        """Block until a ring, and say whether one came. Rings since the last wait count."""
        if not select.select([self._fd], [], [], timeout)[0]:
            return False
        with suppress(BlockingIOError):
            os.read(self._fd, 1 << 16)
        return True

    def close(self) -> None:
        for path in self._paths:
            with suppress(FileNotFoundError):
                os.unlink(path)
        os.close(self._fd)

    def __enter__(self) -> "Bell":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def ring(home: str, topic: str) -> None:
    """Wake every listener of `topic`. Never blocks and never fails."""
    folder = os.path.join(home, "bells", topic)
    with suppress(OSError):
        for name in os.listdir(folder):
            with suppress(OSError):
                _ring_one(os.path.join(folder, name))


def _ring_one(path: str) -> None:
    try:
        fd = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:  # its listener died
            os.unlink(path)
        return
    try:
        os.write(fd, b".")
    finally:
        os.close(fd)
