"""Wherever the base is, and whatever the operator is in the middle of, nothing of theirs is lost."""

import shutil
import signal
import subprocess
import sys

import pytest

from tests.support.landing import branch, land, statuses
from tests.support.repos import commit, git, write


def state(folder):
    files = {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}
    return files, git(folder, "ls-files", "--stage"), git(folder, "rev-parse", "HEAD"), git(folder, "stash", "list")


def test_unrelated_uncommitted_work_stays_as_it_is(repo):
    commit(repo, {"staged": "1", "edited": "1", "deleted": "1"})
    a = branch(repo, "a", {"a": "x"})
    write(repo, {"staged": "2", "edited": "2", "untracked": "2"})
    (repo / "deleted").unlink()
    git(repo, "add", "staged")
    before = git(repo, "status", "--porcelain")
    assert statuses(land(repo, a)) == ["done"]
    assert git(repo, "status", "--porcelain") == before and (repo / "a").exists()


def edit(repo):
    write(repo, {"README.md": "Mine.\n"})


def edit_with_autostash(repo):
    edit(repo)
    git(repo, "config", "merge.autoStash", "true")


def edit_assumed_unchanged(repo):
    git(repo, "update-index", "--assume-unchanged", "README.md")
    edit(repo)


def stage_an_edit(repo):
    edit(repo)
    git(repo, "add", "README.md")


def delete(repo):
    (repo / "README.md").unlink()


def leave_untracked(repo):
    write(repo, {"local.cfg": "Mine."})


def leave_ignored(repo):
    write(repo, {"local.cfg": "Mine.", ".git/info/exclude": "local.cfg\n"})


@pytest.mark.parametrize(
    "work", [edit, edit_with_autostash, edit_assumed_unchanged, stage_an_edit, delete, leave_untracked, leave_ignored]
)
def test_uncommitted_work_in_the_way_is_never_disturbed(repo, work):
    a = branch(repo, "a", {"README.md": "Theirs.\n", "local.cfg": "Theirs."})
    work(repo)
    before = state(repo)
    (record,) = land(repo, a)
    assert state(repo) == before
    assert "README.md" in record.blocker or "local.cfg" in record.blocker


@pytest.mark.parametrize(("mine", "theirs"), [("build/notes", "build"), ("build", "build/out")])
def test_an_ignored_file_or_folder_is_not_replaced_by_the_other_kind(repo, mine, theirs):
    a = branch(repo, "a", {theirs: "Theirs."})
    write(repo, {mine: "Mine.", ".git/info/exclude": "build\n"})
    assert statuses(land(repo, a)) == ["blocked"] and (repo / mine).read_text() == "Mine."


def test_files_outside_a_sparse_checkout_are_not_taken_for_deleted(repo):
    commit(repo, {"far/away": "1", "near/by": "1"})
    a, b = branch(repo, "a", {"far/away": "2"}), branch(repo, "b", {"far/off": "2"})
    git(repo, "sparse-checkout", "set", "near")
    assert statuses(land(repo, a, b)) == ["done", "done"] and not (repo / "far").exists()


@pytest.mark.parametrize(
    "setting", [("branch.main.mergeOptions", "--squash"), ("merge.ff", "false"), ("merge.ff", "only")]
)
def test_the_users_merge_settings_do_not_change_what_lands(repo, setting):
    a, b = branch(repo, "a", {"a": "x"}), branch(repo, "b", {"b": "x"})
    git(repo, "config", *setting)
    assert statuses(land(repo, a, b)) == ["done", "done"]
    assert git(repo, "log", "-1", "--format=%P") == f"{a.commit} {b.commit}"
    assert git(repo, "status", "--porcelain") == ""


def test_the_operators_next_commit_keeps_the_landing(repo):
    land(repo, branch(repo, "a", {"a": "x"}))
    commit(repo, {"mine": "x"})
    assert git(repo, "show", "main:a") == "x"


def test_a_base_checked_out_in_another_worktree_moves_with_it(repo, tmp_path):
    a, other = branch(repo, "a", {"a": "x"}), tmp_path / "mön other"
    git(repo, "switch", "-qc", "feature")
    git(repo, "worktree", "add", "-q", other, "main")
    before = state(repo)
    assert statuses(land(repo, a)) == ["done"]
    assert (other / "a").exists() and git(other, "status", "--porcelain") == "" and state(repo) == before


def test_switching_branches_during_the_test_lands_on_the_base_and_not_there(repo):
    a, start = branch(repo, "a", {"a": "x"}), git(repo, "rev-parse", "main")
    git(repo, "config", "fetch.prune", "true")
    assert statuses(land(repo, a, check=f"git -C {repo} switch -qc feature")) == ["done"]
    assert git(repo, "rev-parse", "main", "feature").split() == [a.commit, start] and not (repo / "a").exists()


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_a_base_only_on_the_remote_is_made_here_and_not_pushed(repo, tmp_path, depth):
    start, clone = commit(repo, {"second": "x"}), tmp_path / "clone"
    git(tmp_path, "clone", "-q", *depth, f"file://{repo}", clone)
    git(clone, "switch", "-qc", "feature")
    git(clone, "branch", "-D", "main")
    a, b = (branch(clone, name, {name: "x"}, start="origin/main") for name in "ab")
    assert statuses(land(clone, a, b)) == ["done", "done"]
    assert git(clone, "rev-parse", "main^1", "main^2", "main@{upstream}").split() == [a.commit, b.commit, start]
    assert git(repo, "rev-parse", "main") == start


def rebase(repo):
    git(repo, "-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "-qi", "--root")


def begin_a_merge(repo):
    git(repo, "merge", "-q", "--no-ff", "--no-commit", branch(repo, "theirs", {"theirs": "x"}).ref)


def check_out_twice(repo):
    git(repo, "worktree", "add", "-q", "--force", repo.parent / "twice", "main")


def unmount_its_worktree(repo):
    git(repo, "switch", "-q", "--detach")
    git(repo, "worktree", "add", "-q", repo.parent / "away", "main")
    shutil.rmtree(repo.parent / "away")


@pytest.mark.parametrize("operation", [rebase, begin_a_merge, check_out_twice, unmount_its_worktree])
def test_a_base_that_cannot_safely_move_stays(repo, operation):
    a = branch(repo, "a", {"a": "x"})
    operation(repo)
    before = state(repo), git(repo, "rev-parse", "main")
    assert statuses(land(repo, a)) == ["blocked"]
    assert (state(repo), git(repo, "rev-parse", "main")) == before


def test_the_ref_is_read_again_afterwards(repo):
    a = branch(repo, "a", {"a": "x"})
    write(repo, {".git/hooks/post-merge": "#!/bin/sh\ngit reset -q --hard ORIG_HEAD\n"})
    assert "does not hold" in land(repo, a)[0].blocker


def test_a_pane_closed_mid_update_does_not_leave_the_checkout_half_done(repo):
    a = branch(repo, "a", {"first": "x", "second": "x"})
    write(repo, {".git/info/attributes": "second filter=hangup\n"})
    git(repo, "config", "filter.hangup.smudge", "trap '' HUP; kill -HUP 0; cat")
    work = f"Mergeable(fleet='lint', ref='a', commit='{a.commit}')"
    script = f"from tests.support.landing import Mergeable, land; land({str(repo)!r}, {work})"
    assert subprocess.run([sys.executable, "-c", script], start_new_session=True).returncode == -signal.SIGHUP
    assert git(repo, "rev-parse", "main") == a.commit and git(repo, "status", "--porcelain") == ""
