"""The console's first frame, and a key on the authorize screen. Both are timed from outside, on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

from tests.benchmarks.measuring import Row, shown
from tests.support.repos import make_repo
from tests.support.runs import configure, shell_fleet

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("first frame")
Empty().run()
"""


@contextmanager
def on_a_terminal(*argv, cwd):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    process = subprocess.Popen(argv, cwd=cwd, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    try:
        yield ours, process.pid
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)


def read_until(terminal, words):
    seen = b""
    while words not in seen:
        assert select.select([terminal], [], [], 60)[0], f"{words} never came"
        seen += os.read(terminal, 1 << 16)


def drain(terminal):
    while select.select([terminal], [], [], 0.3)[0]:
        os.read(terminal, 1 << 16)


def awaiting_authorization(folder, fleets):
    roster = {f"fleet-{n}": shell_fleet(depth=1 + n % 7, paths=[f"src/{n - (n % 10 == 9)}"]) for n in range(fleets)}
    operator = configure(make_repo(folder), roster)
    operator("run", "--detach")
    return operator.repo


def first_frame(scratch):
    repo = awaiting_authorization(scratch / "repo", 3)

    def until(words, *argv):
        started = time.perf_counter()
        with on_a_terminal(*argv, cwd=repo) as (terminal, _):
            read_until(terminal, words)
            return time.perf_counter() - started

    rounds = [
        (
            until(b"Probing the fleets", os.environ["FLEET_COMMAND"]),
            until(b"first frame", sys.executable, "-c", EMPTY_APP),
        )
        for _ in range(10)
    ]
    ours, empty = map(statistics.median, zip(*rounds[1:], strict=True))
    yield Row("first frame", shown(ours), f"an empty Textual app: {shown(empty)}", "≤ 2×", ours <= 2 * empty)


def key_to_new_plan(scratch):
    for fleets in (13, 200):
        repo = awaiting_authorization(scratch / f"repo-{fleets}", fleets)
        with on_a_terminal(os.environ["FLEET_COMMAND"], cwd=repo) as (terminal, _):
            read_until(terminal, b"to authorize this plan")
            times = []
            for said in [b"is out (trimmed)", b"joins wave"] * 8:
                drain(terminal)
                started = time.perf_counter()
                os.write(terminal, b" ")
                read_until(terminal, said)
                times.append(time.perf_counter() - started)
        yield Row(f"a trim: key to the new plan on screen, {fleets} fleets at 200×50", shown(statistics.median(times)))


MEASURES = [first_frame, key_to_new_plan]
