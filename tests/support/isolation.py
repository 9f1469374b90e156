"""A HOME, a state folder and a tmux folder of one's own, and no process left behind."""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

from engine import environment

KEPT = ("PATH", "TMPDIR", "SSL_CERT_FILE")
KEPT_PREFIXES = ("PYTEST_", "UV_", "PIP_", "TEST_")


@contextmanager
def isolated(home):
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    sockets = tempfile.mkdtemp(prefix="fc")  # short, as socket paths are limited
    env = {name: value for name, value in os.environ.items() if name in KEPT or name.startswith(KEPT_PREFIXES)} | {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "SHELL": "/bin/sh",
        "GIT_CONFIG_NOSYSTEM": "1",
        "TMUX_TMPDIR": sockets,
        "FLEET_COMMAND_HOME": str(home / "state"),
        "FLEET_COMMAND": str(Path(sys.executable).with_name("fleet-command")),
    }
    try:
        with mock.patch.dict(os.environ, env, clear=True):
            environment._secrets.cache_clear()
            yield
    finally:
        end_processes_of(sockets)
        shutil.rmtree(sockets, ignore_errors=True)


def end_processes_of(sockets):
    """End what was started inside, known by the folder that only those processes have in their environment."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("TMUX_TMPDIR") == sockets:
                process.kill()
