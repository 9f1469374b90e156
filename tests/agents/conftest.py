"""The scripted model, and the agent CLIs set up to use it."""

import pytest

from tests.agents.support.crew import Crew, screens
from tests.agents.support.hosts import HOSTS, set_up_hosts
from tests.agents.support.model import Model


@pytest.fixture(params=HOSTS)
def host(request):
    return request.param


@pytest.fixture
def model(repo, monkeypatch):
    with Model(screens) as server:
        for name, value in set_up_hosts(server.url, [repo]).items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()


@pytest.fixture
def crew(store, repo, model):
    return Crew(store, repo, model)
