import os
from pathlib import Path

from tests.support.repos import commit, git, make_repo, write
from tests.support.runs import UNGATED, Driver, configure, row, shell_fleet, verdicts


def test_an_awkward_checkout_is_left_exactly_as_it_was(tmp_path, monkeypatch):
    """No remote, dirty, started from a subfolder, base not main, odd paths, GIT_DIR set, branches in the way."""
    repo = make_repo(tmp_path / "mon dépôt $(x) #1", {"sub/a.txt": "a\n", ".gitignore": ".env\n"}, branch="trunk")
    monkeypatch.setenv("FLEET_COMMAND_HOME", str(tmp_path / ("état d'été " * 12)))
    hook = '#!/bin/sh\necho "$PWD" >>"$FLEET_COMMAND_HOME/hooked"\n'
    name = "-Odd: 'name' [/] 漢"
    needs = f'[ "$(cat .env)" = secret ]; [ -z "${{GIT_DIR:-}}" ]; [ "$PATH" = "{os.environ["PATH"]}" ]; '
    lane = "begin; fc lane admit; echo a >new; git add new; git commit -qm New; record a; fc lane done"
    configure(repo, {name: shell_fleet(needs + lane)}, repo={"copy": [".env"]})
    write(repo, {".env": "secret", ".husky/_/pre-commit": hook, ".husky/_/.gitignore": "*", "sub/a.txt": "staged\n"})
    git(repo, "config", "core.hooksPath", ".husky/_")
    git(repo, "add", "sub/a.txt")
    write(repo, {"sub/a.txt": "unstaged\n", "untracked": "mine\n"})
    for branch in ("fleet", "fleet-command", "fleet-odd-name/x"):
        git(repo, "branch", branch)
    before = (git(repo, "status", "--porcelain", "--ignored"), (repo / ".git/index").read_bytes())

    fleet, stray = Driver(repo / "sub"), {"GIT_DIR": str(make_repo(tmp_path / "stray") / ".git")}
    fleet("run", "--detach", env=stray)
    fleet("authorize")
    report = fleet.finish()

    assert (verdicts(report), report["base_branch"]) == ({name: "verified"}, "trunk")
    assert Path(os.environ["FLEET_COMMAND_HOME"], "hooked").read_text().strip() == row(report, name)["worktree"]
    assert len(fleet.json("clean", env=stray)["removed"]) == 1
    assert (repo / ".git/index").read_bytes() == before[1]
    assert git(repo, "status", "--porcelain", "--ignored") == before[0]
    assert len(git(repo, "branch").splitlines()) == 5


def test_a_run_starts_from_a_linked_worktree_or_a_submodule(repo, tmp_path):
    configure(repo, {"a": shell_fleet(UNGATED)})
    git(repo, "worktree", "add", "-q", "-b", "feature", tmp_path / "linked")
    parent = make_repo(tmp_path / "parent")
    git(parent, "-c", "protocol.file.allow=always", "submodule", "add", "-q", repo, "inner")

    fleets = [Driver(folder).start() for folder in (tmp_path / "linked", parent / "inner")]

    reports = [fleet.finish() for fleet in fleets]
    assert [(verdicts(it), it["base_branch"]) for it in reports] == [
        ({"a": "verified"}, it) for it in ("feature", "main")
    ]
    assert Driver(repo).json("report")["run"] == reports[0]["run"], "worktrees share their repository's runs"
    assert git(parent / "inner", "status", "--porcelain") == ""


def test_the_base_is_the_remotes_default_branch_and_says_when_it_is_behind(repo, tmp_path):
    configure(repo, {"a": shell_fleet()})
    git(tmp_path, "clone", "-q", repo, "clone")
    clone, base = tmp_path / "clone", git(repo, "rev-parse", "HEAD")
    commit(repo, {"newer": "1"})
    git(clone, "fetch", "-q")
    git(clone, "checkout", "-qb", "feature")
    commit(clone, {"mine": "1"})
    printed = Driver(clone)("run", "--detach").stdout
    setup = Driver(clone).status()["setup"]
    assert (setup["base_branch"], setup["base"], setup["behind"]) == ("main", base, 1)
    assert "1 commit behind" in printed


def test_a_script_that_is_not_yet_committed_still_runs(repo):
    fleet = configure(repo, {"a": shell_fleet(UNGATED)})
    git(repo, "reset", "-q", "HEAD^")
    assert verdicts(fleet.start().finish()) == {"a": "verified"}


def test_a_detached_head_or_no_identity_is_a_clear_message_before_authorization(repo):
    fleet = configure(repo, {"a": shell_fleet()})
    Path.home().joinpath(".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    assert "git has no identity" in fleet("run", "--detach", code=2).stderr
    git(repo, "checkout", "-q", "--detach")
    assert "HEAD is detached" in fleet("run", "--detach", code=2).stderr
    assert fleet.json("runs") == []
