import pytest

from engine.errors import UserError
from engine.hosts.git.repository import Repository
from tests.support.repos import git


@pytest.mark.parametrize("base", ["main~0", "main@{0}", "HEAD", "origin/main", "--all"])
def test_a_base_that_is_no_branchs_name_is_refused(repo, tmp_path, base):
    git(tmp_path, "clone", "-q", repo, "clone")
    repository = Repository.containing(str(tmp_path / "clone"))
    assert repository.base("main").branch == "main"
    with pytest.raises(UserError, match="does not exist"):
        repository.base(base)
