"""Every test gets its own HOME, state folder and tmux folder, and leaves no process behind."""

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from engine.store.database import Store
from tests.support.repos import make_repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

KEPT = ("PATH", "TMPDIR", "SSL_CERT_FILE", "PYTEST_CURRENT_TEST")
KEPT_PREFIXES = ("PYTEST_", "UV_", "PIP_", "TEST_")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    sockets = tempfile.mkdtemp(prefix="fc")  # short, as socket paths are limited
    for name in list(os.environ):
        if name not in KEPT and not name.startswith(KEPT_PREFIXES):
            monkeypatch.delenv(name)
    for name, value in {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "SHELL": "/bin/sh",
        "GIT_CONFIG_NOSYSTEM": "1",
        "TMUX_TMPDIR": sockets,
        "FLEET_COMMAND_HOME": str(home / "state"),
        "FLEET_COMMAND": str(Path(sys.executable).with_name("fleet-command")),
    }.items():
        monkeypatch.setenv(name, value)
    yield
    end_processes_of(sockets)
    shutil.rmtree(sockets, ignore_errors=True)


def end_processes_of(sockets):
    """End what the test started, known by the folder that only its descendants have in their environment."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.pid != os.getpid() and process.environ().get("TMUX_TMPDIR") == sockets:
                process.kill()


@pytest.fixture
def store():
    with Store() as opened:
        yield opened


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo")
