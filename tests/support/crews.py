"""A crew made by hand on a real tmux server, with the test process standing in the Director's pane."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from engine.crew import inspection, lifecycle, registry
from engine.crew.lifecycle import MemberSpec
from tests.support.program import wait_until

CLEAN = ""
# Python stands in for a shell that is not POSIX.
AWKWARD = f"""
set -g base-index 1
set -g pane-base-index 1
set -g renumber-windows on
set -g default-shell "{sys.executable}"
set -g default-command "echo the default command ran; exit 9"
set -g remain-on-exit on
set -g pane-border-status top
set -g buffer-limit 1
set -g mode-keys vi
set-environment -g STALE from-the-server
set-environment -g FLEET_COMMAND_HOME /nonexistent
set-environment -g FLEET_COMMAND_MEMBER 999
"""
READY = '"$FLEET_COMMAND" member ready'
RECORDER = f'stty raw -echo; printf "\\033[?2004h"; exec 3> "$FLEET_COMMAND_MEMBER.keys"; {READY}; exec cat >&3'
"""Writes every byte that it is sent to `ID.keys`."""


def executable_with_toy_backend(folder):
    """The program, with the toy agent's backend added. Its children start through it too."""
    path = Path(folder, "fleet-command")
    path.write_text(
        f"#!{sys.executable}\nimport sys, fleet_command\nfrom engine.hosts.agents.registry import BACKENDS\n"
        "BACKENDS['toy'] = 'tests.support.toy_agent'\nsys.exit(fleet_command.main())\n"
    )
    path.chmod(0o755)
    return str(path)


def processes_with(**variables):
    """Those of this test, live, that have `variables` in their environment."""
    wanted = {"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"], **variables}
    found = psutil.process_iter(["environ", "cmdline"])
    return [process for process in found if wanted.items() <= (process.info["environ"] or {}).items()]


def couriers():
    return [process for process in processes_with() if "courier" in (process.info["cmdline"] or [])]


def killed_at(target, *args):
    """Run a command, and kill it just as it calls `target`."""
    owner, name = target.rsplit(".", 1)
    trap = f"pkgutil.resolve_name({owner!r}).{name} = lambda *_: os.kill(os.getpid(), {signal.SIGKILL:d})"
    script = f"import os, pkgutil, sys, app.cli; {trap}; app.cli.main(sys.argv[1:])"
    done = subprocess.run([sys.executable, "-c", script, *map(str, args)])
    assert done.returncode == -signal.SIGKILL


class Terminal:
    """The user's own tmux, 80 by 24, with one pane that records what it is sent."""

    def __init__(self, folder, configuration, monkeypatch):
        self.folder, self.monkeypatch = Path(folder), monkeypatch
        self.socket = os.path.join(os.environ["TMUX_TMPDIR"], "user")
        (self.folder / "tmux.conf").write_text(configuration)
        self.start()

    def start(self):
        session = ("new-session", "-d", "-s", "my.project v1.2", "-x", 80, "-y", 24, "-c", self.folder)
        report = ("-P", "-F", "#{pid} #{pane_id}", "sh", "-c", "stty raw -echo; exec cat > director.keys")
        pid, self.pane = self.tmux("-f", self.folder / "tmux.conf", *session, *report).split()
        self.server = psutil.Process(int(pid))
        self.monkeypatch.setenv("TMUX", f"{self.socket},{pid},0")
        self.monkeypatch.setenv("TMUX_PANE", self.pane)

    def restart(self):
        self.tmux("kill-server")
        wait_until(lambda: not alive(self.server), "the server to end")
        self.start()

    def tmux(self, *args):
        env = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
        done = subprocess.run(["tmux", "-S", self.socket, *map(str, args)], capture_output=True, text=True, env=env)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def panes(self):
        return self.tmux("list-panes", "-a", "-F", "#{pane_id}").split()

    def global_settings(self):
        listings = (("show", "-g"), ("show", "-gw"), ("show", "-s"), ("show-hooks", "-g"), ("show-environment", "-g"))
        return [line for listing in listings for line in self.tmux(*listing).splitlines() if "PYTEST" not in line]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Crew:
    def __init__(self, store, director, folder, terminal=None):
        self.store, self.director, self.folder, self.terminal = store, director, Path(folder), terminal

    def spec(self, script="exec cat", name="worker", **options):
        return MemberSpec(name, str(self.folder), argv=["sh", "-c", script], **options)

    def add(self, script="exec cat", **options):
        return lifecycle.create_member(self.store, self.director, self.spec(script, **options))

    def recorder(self, **options):
        member = self.add(RECORDER, **options)
        return self.until(member, "running").member

    def agent(self, prompt="Work.", **options):
        spec = MemberSpec("agent", str(self.folder), "toy", prompt=prompt, **options)
        return self.until(lifecycle.create_member(self.store, self.director, spec), "idle").member

    def status(self, member):
        return next(row for row in inspection.roster(self.store, member.crew) if row.member.id == member.id)

    def until(self, member, state):
        return wait_until(
            lambda: (row := self.status(member)).state == state and row,
            lambda: f"{state}: {self.status(member)}",
            timeout=60,
        )

    def held(self, member, cause):
        wait_until(lambda: cause in (self.status(member).held or ""), lambda: f"{cause}: {self.status(member)}", 60)

    def shows(self, member, text):
        wait_until(lambda: text in inspection.capture(self.store, member), f"{text!r} in the pane", 60)

    def ids(self):
        return [member.id for member in registry.members(self.store, self.director.crew)]

    def keys(self, member):
        return (self.folder / f"{'director' if member.is_director else member.id}.keys").read_bytes().decode()

    def lines(self, member, count):
        """What a recorder was sent, once `count` lines have ended, without the brackets of a paste."""
        wait_until(lambda: self.keys(member).count("\r") >= count, lambda: repr(self.keys(member)), 60)
        return self.keys(member).replace("\x1b[200~", "").replace("\x1b[201~", "").split("\r")[:-1]

    def events(self, member, kind=None):
        events = map(json.loads, (self.folder / f"{member.id}.events").read_text().splitlines())
        return [value if kind else found for found, value in events if kind in (None, found)]

    def reads(self, member, texts):
        wait_until(lambda: self.events(member, "read") == texts, lambda: f"{texts}: {self.events(member)}", 60)
