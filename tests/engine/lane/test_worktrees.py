import pytest

from engine.config.model import RepoSettings
from engine.lane.worktrees import prepare_worktree
from engine.verify.audit import lane_environment
from tests.support.repos import git, write


def test_setup_sees_the_users_hooks_path_even_inside_a_lane(repo, tmp_path, monkeypatch):
    """`pre-commit install` refuses to run where `core.hooksPath` is set."""
    for name, value in lane_environment(str(tmp_path / "lane"), str(repo)).items():
        monkeypatch.setenv(name, value)
    settings = RepoSettings(setup="git config core.hooksPath >seen || true")
    prepare_worktree(str(repo), str(tmp_path / "tree"), git(repo, "rev-parse", "HEAD"), settings)
    assert (git(repo, "config", "core.hooksPath") != "", (tmp_path / "tree/seen").read_text()) == (True, "")


@pytest.mark.parametrize("pattern", ["conf/[x].env", "conf/*.env", "conf/", "**/*.env"])
def test_copy_takes_files_folders_and_patterns(repo, tmp_path, pattern):
    write(repo, {"conf/[x].env": "A=1"})
    settings = RepoSettings(copy=[pattern, "absent"])
    prepare_worktree(str(repo), str(tmp_path / "tree"), git(repo, "rev-parse", "HEAD"), settings)
    assert (tmp_path / "tree/conf/[x].env").read_text() == "A=1"
