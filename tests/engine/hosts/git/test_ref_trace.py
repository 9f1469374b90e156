"""Tracing must change nothing about how git behaves, least of all which hooks it runs."""

import pytest

from engine.hosts.git.ref_trace import start_trace, traced_updates
from engine.hosts.git.reflogs import RefUpdate
from tests.support.repos import git, make_repo, write
from tests.support.verification import shell

SPY = '#!/bin/sh\n{ echo "${0##*/} $*"; cat; git config core.hooksPath; } >> "$SEEN"\nexit 0\n'
WATCHED = ("pre-commit", "commit-msg", "post-commit", "post-checkout", "pre-push", "reference-transaction")


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / """it's [a] "repo" $x *""")


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / """it's a "trace" $x""")


@pytest.fixture
def traced(repo, folder):
    environment = start_trace(folder, under=[str(repo / ".git")])
    return lambda script, **more: shell(script, repo, **environment, **more)


def test_updates_are_recorded_with_the_command_that_made_them(traced, folder):
    commit = traced("git checkout -q --detach; work a.txt; git branch 100%s $(git rev-parse HEAD); git rev-parse HEAD")
    assert traced_updates(folder) == [
        RefUpdate("HEAD", commit, "commit: Change a.txt"),
        RefUpdate("refs/heads/100%s", commit, f"branch: Created from {commit}"),
    ]


def test_what_changes_no_ref_is_not_recorded(traced, folder):
    traced("git reset --hard; git update-ref refs/heads/main main; git pack-refs --all; git status")
    assert traced_updates(folder) == []


@pytest.mark.parametrize("hooks", [".git/hooks", ".husky/_"])
def test_the_repositorys_hooks_see_what_they_would_have_seen(tmp_path, folder, hooks):
    script = "git checkout -qb x; work a.txt; git init -q --bare ../$COPY.git; git push -q ../$COPY.git x"
    date = {f"GIT_{who}_DATE": "2020-01-01T00:00:00Z" for who in ("AUTHOR", "COMMITTER")}
    seen = []
    for copy in ("plain", "traced"):
        environment = start_trace(folder, under=[str(tmp_path / "traced")])
        shell(f"git init -q {copy}; cd {copy}; work README.md", tmp_path, **date)
        write(tmp_path / copy, {f"{hooks}/{name}": SPY for name in WATCHED})
        git(tmp_path / copy, "config", "core.hooksPath", hooks)
        shell(script, tmp_path / copy, SEEN=tmp_path / f"{copy}.log", COPY=copy, **environment, **date)
        seen.append((tmp_path / f"{copy}.log").read_text().replace(copy, "COPY"))
    assert all(name in seen[0] for name in WATCHED)
    assert seen[0] == seen[1]
    assert traced_updates(folder)


@pytest.mark.parametrize("name", ["pre-commit", "reference-transaction"])
def test_a_hook_that_refuses_still_refuses(traced, repo, folder, name):
    write(repo, {f".git/hooks/{name}": "#!/bin/sh\nexit 1\n"})
    assert traced("git commit -q --allow-empty -m Refused || git log --format=%s") == "Start"
    assert traced_updates(folder) == []


FETCH = """git clone -q --bare . ../up.git; for n in $(seq 20); do git -C ../up.git branch b$n; done
git remote add up ../up.git; GIT_TRACE="$CALLS" git fetch -q up main:copy '+refs/heads/*:refs/remotes/up/*'
git push -q up main:new"""


def test_a_fetch_is_recorded_without_starting_git_for_each_ref(traced, folder, tmp_path):
    traced(FETCH, CALLS=tmp_path / "calls")
    updates = traced_updates(folder)
    fetched = {"refs/heads/copy", "refs/remotes/up/main", *(f"refs/remotes/up/b{n}" for n in range(1, 21))}
    assert {update.ref for update in updates if update.fetches} == fetched
    assert [update.ref for update in updates if update.pushes] == ["refs/remotes/up/new"]
    assert 0 < (tmp_path / "calls").read_text().count("built-in: git rev-parse") < 10


def test_the_repositorys_hook_sees_every_ref_of_a_fetch(traced, repo, tmp_path):
    write(repo, {".git/hooks/reference-transaction": SPY})
    traced(FETCH, CALLS=tmp_path / "calls", SEEN=tmp_path / "seen")
    assert (tmp_path / "seen").read_text().count("refs/remotes/up/b") == 2 * 20


def test_other_repositories_are_left_alone(traced, folder):
    assert traced("git init -q ../scratch; cd ../scratch; work a.txt; git rev-parse --git-path hooks") == ".git/hooks"
    assert traced_updates(folder) == []


def test_the_callers_own_parameters_are_kept(repo, folder, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'user.name'='Inherited'")
    environment = start_trace(folder, under=[str(repo)])
    assert shell("work a.txt; git -c core.abbrev=9 log -1 --format=%an", repo, **environment) == "Inherited"
    assert traced_updates(folder)


def test_git_works_when_the_trace_cannot_be_written(traced, folder):
    assert traced('mkdir "$TRACE/updates"; work a.txt 2>&1; git log -1 --format=%s', TRACE=folder) == "Change a.txt"


def test_starting_again_keeps_the_trace_and_a_half_written_line_waits(traced, repo, folder):
    traced('git branch x; printf "refs/heads/y 12" >> "$TRACE/updates"', TRACE=folder)
    start_trace(folder, under=[str(repo / ".git")])
    assert [update.ref for update in traced_updates(folder)] == ["refs/heads/x"]
