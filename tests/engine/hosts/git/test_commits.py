import pytest

from engine.hosts.git.command import GitError
from engine.hosts.git.commits import commit_all
from tests.support.repos import git, write

FORMATTER = "#!/bin/sh\ngrep -q tidy README.md && exit 0\necho tidy >>README.md\nexit 1\n"


def test_only_named_untracked_files_are_committed(repo):
    write(repo, {"README.md": "New.\n", ".env": "A=1\n", "[a].txt": "x\n", "a.txt": "x\n"})
    assert commit_all(str(repo), "#1 Change", ["[a].txt"]) == git(repo, "rev-parse", "HEAD")
    assert git(repo, "show", "--format=%s", "--name-only").split() == ["#1", "Change", "README.md", "[a].txt"]


def test_no_change_is_no_commit(repo):
    write(repo, {".env": "A=1\n"})
    assert commit_all(str(repo), "Change") is None


def test_a_formatter_hook_gets_one_more_try(repo):
    write(repo, {".git/hooks/pre-commit": FORMATTER, "README.md": "New.\n"})
    commit_all(str(repo), "Change")
    assert git(repo, "show", "HEAD:README.md") == "New.\ntidy"


@pytest.mark.parametrize(("rewrite", "tries"), [("", 1), ("echo more >>README.md", 2)])
def test_a_hook_that_refuses_is_obeyed(repo, rewrite, tries):
    hook = f"#!/bin/sh\necho x >>.git/tries\n{rewrite}\necho not today\nexit 1\n"
    write(repo, {".git/hooks/pre-commit": hook, "README.md": "New.\n"})
    with pytest.raises(GitError, match="not today"):
        commit_all(str(repo), "Change")
    assert (repo / ".git/tries").read_text().count("x") == tries
    assert git(repo, "rev-list", "--count", "HEAD") == "1"
    assert (repo / "README.md").read_text().startswith("New.")
