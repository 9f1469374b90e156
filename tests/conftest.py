import pytest
from hypothesis import HealthCheck, settings

from engine.store.database import Store
from tests.support import isolation
from tests.support.repos import make_repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory):
    with isolation.isolated(tmp_path_factory.mktemp("home")):
        yield


@pytest.fixture
def store(isolated):
    with Store() as opened:
        yield opened


@pytest.fixture
def repo(tmp_path, isolated):
    return make_repo(tmp_path / "repo")
