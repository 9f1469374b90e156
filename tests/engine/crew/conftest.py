import pytest

from engine.crew import lifecycle
from engine.hosts.agents.registry import BACKENDS
from tests.support.crews import AWKWARD, CLEAN, Crew, Terminal, executable_with_toy_backend


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setitem(BACKENDS, "toy", "tests.support.toy_agent")
    monkeypatch.setenv("FLEET_COMMAND", executable_with_toy_backend(tmp_path))
    return tmp_path


def crew_by_hand(store, folder, configuration, monkeypatch):
    terminal = Terminal(folder, configuration, monkeypatch)
    return Crew(store, lifecycle.create_crew(store, "test", "command"), folder, terminal)


@pytest.fixture
def crew(store, folder, monkeypatch):
    return crew_by_hand(store, folder, CLEAN, monkeypatch)


@pytest.fixture(params=[CLEAN, AWKWARD], ids=["clean", "awkward"])
def any_crew(request, store, folder, monkeypatch):
    """Under each configuration, none of whose global settings may change."""
    crew = crew_by_hand(store, folder, request.param, monkeypatch)
    before = crew.terminal.global_settings()
    yield crew
    assert crew.terminal.global_settings() == before
    assert crew.terminal.tmux("list-buffers") == ""


@pytest.fixture
def private(store, folder):
    return Crew(store, lifecycle.create_private_crew(store, "run"), folder)
