"""Inside a new network namespace: bring up loopback, then run pytest."""

import fcntl
import socket
import struct
import sys

import pytest

SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def raise_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


if __name__ == "__main__":
    raise_loopback()
    sys.exit(pytest.main(sys.argv[1:]))
