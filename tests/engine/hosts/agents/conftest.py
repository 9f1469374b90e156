"""Launches and state need no agent CLI. `tests/agents` runs the real ones."""

import pytest

from engine.hosts.agents.backend import LaunchRequest


@pytest.fixture
def request_for(repo, tmp_path):
    def build(name="one", **fields):
        (folder := tmp_path / name).mkdir()
        return LaunchRequest(name, str(tmp_path), str(folder), **{"cwd": str(repo), "prompt": "-Work.", **fields})

    return build
