import pytest

from tests.support.verification import Scene


@pytest.fixture
def scene(repo):
    return Scene(repo)


@pytest.fixture
def hosted(scene):
    """With a bare remote."""
    return scene.add_remote()
