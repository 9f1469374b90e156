"""A private tmux server to mirror, and waiting without blocking the event loop."""

import asyncio
import os
import subprocess
import sys

from engine.hosts.tmux.command import MARK, OwnedPane
from tests.support.program import wait_until

FLOOD = """
import os, sys
with open(sys.argv[1], "ab", buffering=0) as progress:
    while True:
        os.write(1, b"".join(b"\\x1b[32mflood\\x1b[0m %d\\n" % (progress.tell() * 4000 + n) for n in range(4000)))
        progress.write(b".")
"""


class Lanes:
    """One session with a window a program, as a run has."""

    def __init__(self, name="lanes"):
        self.socket = os.path.join(os.environ["TMUX_TMPDIR"], name)

    def tmux(self, *args, check=True):
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *map(str, args)]
        return subprocess.run(argv, capture_output=True, text=True, check=check).stdout.removesuffix("\n")

    def start(self, script):
        """Run a shell script in a new window, and return its pane."""
        running = self.tmux("list-sessions", check=False)
        create = ("new-window", "-t", "=lanes:") if running else ("new-session", "-s", "lanes")
        made = self.tmux(*create, "-dP", "-F", f"#{{pane_id}} {MARK}", "sh", "-c", script)
        return OwnedPane(self.socket, *made.split())

    def flood(self, progress, after=":"):
        """A program that prints flat out, and adds a byte to the file `progress` for every 80 KB."""
        progress.with_suffix(".py").write_text(FLOOD)
        progress.touch()
        return self.start(f"{after}; exec {sys.executable} -S {progress.with_suffix('.py')} {progress}")

    def clients(self):
        return self.tmux("list-clients", "-F", "#{client_pid}").split()

    def kill(self):
        self.tmux("kill-server")
        wait_until(lambda: not self.tmux("display-message", "-p", "#{pid}", check=False), "the server to end")


def keeps_flooding(progress):
    """Wait until far more has been printed than all the buffers on the way can hold."""
    goal = progress.stat().st_size + 25
    wait_until(lambda: progress.stat().st_size > goal, "the flood to go on", timeout=60)


async def until(look, what="the condition", timeout=60):
    """`wait_until` for a test that runs in the event loop."""
    deadline = asyncio.get_running_loop().time() + timeout
    while not (found := look()):
        assert asyncio.get_running_loop().time() < deadline, f"timed out: {what() if callable(what) else what}"
        await asyncio.sleep(0.02)
    return found
