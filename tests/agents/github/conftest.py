import pytest

from tests.support.github import stand_in


@pytest.fixture
def github(repo, monkeypatch):
    with stand_in(repo, monkeypatch) as server:
        yield server
