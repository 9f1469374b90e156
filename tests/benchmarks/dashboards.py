"""The console and mprocs, each on a pseudo-terminal over the same lanes, with stopwatches that see only that."""

import itertools
import math
import os
import random
import re
import select
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.benchmarks import flood, peers
from tests.benchmarks.screens import on_a_terminal
from tests.support.repos import make_repo
from tests.support.runs import configure, shell_fleet

PATIENCE_S = 4
"""A sample that takes longer than this after the last one was sent has never appeared."""
COLOUR = re.compile(rb"\x1b\[[0-9;]*m")
# One cell each, so that a renderer that sends only the changed cells cannot split one.
MARKS = [chr(code) for code in range(0x1401, 0x166D)]
LANE = "seq -f 'line %g of its earlier output' 60; tty >{0}.new; mv {0}.new {0}; exec cat >/dev/null"


class Dashboard:
    """A subclass opens its program, and gives its keys for typing and the sign of a lane's being selected."""

    def __init__(self, terminal, processes, notes):
        self.terminal, self.processes = terminal, processes
        self._awaited, self._seen, self._tail = set(), {}, b""
        self._marks = itertools.cycle(MARKS)
        deadline = time.monotonic() + 120
        while not all(note.exists() for note in notes):
            assert time.monotonic() < deadline, "the lanes did not start"
            self.watch(0.1)
        self.ttys = [note.read_text().strip() for note in notes]
        self.logs = notes[0].parent
        self.watch(2)

    def watch(self, seconds, *, until_seen=False):
        """Read the screen, as a terminal would, and note when each awaited text comes."""
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0 and (self._awaited or not until_seen):
            if select.select([self.terminal], [], [], left)[0]:
                data, now = self._tail + os.read(self.terminal, 1 << 16), time.perf_counter()
                self._tail, text = data[-200:], COLOUR.sub(b"", data)
                for found in [each for each in self._awaited if each.encode() in text]:
                    self._awaited.remove(found)
                    self._seen[found] = now

    def press(self, keys):
        os.write(self.terminal, keys.encode())

    def print(self, lane, text):
        out = os.open(self.ttys[lane], os.O_WRONLY | os.O_NOCTTY)
        os.write(out, text.encode())
        os.close(out)

    def _send(self, send, expected):
        self._awaited.add(expected)
        self._tail = b""
        sent = time.perf_counter()
        send(expected)
        return expected, sent

    def _delays(self, sent):
        self.watch(PATIENCE_S, until_seen=True)
        self._awaited.clear()
        return [self._seen.pop(expected, math.inf) - at for expected, at in sent]

    def _pauses(self, seconds):
        end, chance = time.monotonic() + seconds, random.Random(0)
        while time.monotonic() < end:
            yield
            self.watch(chance.uniform(0.04, 0.1))

    def _time_marks(self, send, seconds):
        """No mark waits for the one before, so that a stall counts against every sample that it delays."""
        self.print(0, "\n" * 50 + "> ")
        self.watch(0.2)
        return self._delays([self._send(send, next(self._marks)) for _ in self._pauses(seconds)])

    def time_output(self, seconds):
        return self._time_marks(lambda mark: self.print(0, mark), seconds)

    def time_typing(self, seconds):
        """From the key, through the lane's terminal, to its echo on the screen."""
        self.press(self.START_TYPING)
        self.watch(0.5)
        delays = self._time_marks(self.press, seconds)
        self.press("\r" + self.STOP_TYPING)
        self.watch(0.5)
        return delays

    def time_moving(self, seconds):
        """Down to the second lane and back up. The signs repeat, so each key waits for the one before."""
        signs, delays = self.signs_of_selection(), []
        for _, (key, lane) in zip(self._pauses(seconds), itertools.cycle([("j", 1), ("k", 0)])):
            delays += self._delays([self._send(lambda _, key=key: self.press(key), signs[lane])])
        self.press("k" * (len(delays) % 2))  # never one too many, as mprocs wraps round
        return delays

    def cpu(self, seconds):
        """{part: its share of one core}"""
        before = {part: _cpu_s(processes) for part, processes in self.processes().items()}
        self.watch(seconds)
        return {part: (_cpu_s(processes) - before[part]) / seconds for part, processes in self.processes().items()}

    def logged(self):
        return sum(log.stat().st_size for log in self.logs.rglob("*.log"))

    @contextmanager
    def flooding(self, lanes, rate, seconds, limit=1 << 40):
        with ExitStack() as stack:
            floods = []
            for lane in lanes:
                argv = [sys.executable, "-S", flood.__file__, self.ttys[lane], *map(str, (rate, seconds, limit))]
                floods.append(stack.enter_context(subprocess.Popen(argv)))
                stack.callback(floods[-1].kill)
            self.watch(1)
            yield floods


def _cpu_s(processes):
    # Each process's own clock, as psutil counts in ticks too coarse for an idle one.
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


def _family(process):
    return [process, *process.children(recursive=True)]


class Console(Dashboard):
    START_TYPING, STOP_TYPING = "i", "\x1d"

    @classmethod
    @contextmanager
    def over(cls, scratch, lanes):
        notes = [scratch / f"lane-{n:02}" for n in range(lanes)]
        fleets = {note.name: shell_fleet("begin; " + LANE.format(note)) for note in notes}
        operator = configure(make_repo(scratch / "repo"), fleets).start()
        status = operator.until(lambda status: all(lane["pane"] for lane in status["lanes"]) and status)
        ask = ["tmux", "-S", status["socket"], "list-panes", "-a", "-F", "#{pid} #{pane_pid}"]
        server, *panes = dict.fromkeys(map(int, subprocess.check_output(ask).split()))
        with on_a_terminal(os.environ["FLEET_COMMAND"], cwd=operator.repo) as (terminal, pid):

            def processes():
                return {
                    "console": _family(psutil.Process(pid)),
                    "conductor": [psutil.Process(status["conductor_pid"])],
                    "tmux": [psutil.Process(server)],
                    "log writers": [child for child in psutil.Process(server).children() if child.pid not in panes],
                }

            yield cls(terminal, processes, notes)

    def signs_of_selection(self):
        """The mark on the pane's title, which is drawn after the list's cursor."""
        return ["▸ lane-00", "▸ lane-01"]


class Mprocs(Dashboard):
    START_TYPING = STOP_TYPING = "\x01"

    @classmethod
    @contextmanager
    def over(cls, scratch, lanes):
        (folder := Path(scratch, "mprocs")).mkdir()
        notes = [folder / f"lane-{n:02}" for n in range(lanes)]
        options = ["--log-dir", folder, "--names", ",".join(note.name for note in notes)]
        with on_a_terminal(peers.mprocs(), *options, *map(LANE.format, notes), cwd=folder) as (terminal, pid):
            yield cls(terminal, lambda: {"mprocs": [psutil.Process(pid)]}, notes)

    def signs_of_selection(self):
        """It shows only the selected lane, so each gets a mark."""
        signs = [next(self._marks), next(self._marks)]
        for lane, sign in enumerate(signs):
            self.print(lane, f"\n{sign}")
        self.watch(0.2)
        return signs
