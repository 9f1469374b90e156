import json
from pathlib import Path

import pytest

from engine.fleets.recipes.agenda import read_agenda
from engine.fleets.recipes.jobs import AtBase, Order, make_jobs, save
from engine.fleets.recipes.worker import Worker
from engine.fleets.recipes.worktrees import WorktreePool
from tests.support.recipes import FIND_BAD, MEND, assignment_for, edit
from tests.support.repos import commit, git, write

FAILS_IF_GOOD = "if grep -q good a.txt; then echo 'FAILED t.py::new'; exit 1; fi"


@pytest.fixture(autouse=True)
def bad_lines(repo):
    commit(repo, {"a.txt": "bad\nfine\nbad too\n"})


def work(repo, fix=MEND, queue=None, **settings):
    """Work each job in turn, and return the last outcome."""
    assignment = assignment_for(repo, settings, {"fix": fix} | ({"queue": queue} if queue else {}))
    agenda = read_agenda(assignment, str(repo))
    save(AtBase.file(assignment), AtBase(findings=agenda.queue.findings))
    for job in make_jobs(agenda.items, assignment):
        with WorktreePool(assignment.workspace).lend() as worktree:
            outcome = Worker(Order(assignment=assignment, job=job, worktree=worktree)).run()
        assert not git(worktree, "status", "--porcelain", "--untracked-files=no")
    return outcome


def changed(repo, branch):
    return git(repo, "diff", "--name-only", "main", branch).splitlines()


def test_done_with_no_check_says_that_no_tests_ran(repo):
    outcome = work(repo)
    assert (outcome.status, outcome.detail, len(outcome.fixed)) == ("done", "no tests ran", 2)
    assert git(repo, "show", f"{outcome.branch}:a.txt") == "good\nfine\ngood too"


def test_a_partial_fix_names_what_it_fixed(repo):
    outcome = work(repo, edit("s/bad too/good/"), check="true")
    second = read_agenda(assignment_for(repo), str(repo)).items[0].findings[1]
    assert (outcome.detail, outcome.fixed) == ("`true` passes", [second])


def test_a_title_that_cites_a_moved_line_or_the_worktree_is_the_same_finding(repo):
    queue = FIND_BAD.replace("Bad word", "Bad word on line \\2 of @\\1") + ' | sed "s|@|$PWD/|"'
    outcome = work(repo, edit("1d"), queue)
    assert [finding.title for finding in outcome.fixed] == ["Bad word on line 1 of a.txt"]


def test_a_check_that_is_red_on_the_base_blocks_nothing(repo):
    outcome = work(repo, check="false")
    assert (outcome.status, outcome.detail) == ("done", "degraded: `false` is red on the base too")
    assert changed(repo, outcome.branch) == ["a.txt"]


@pytest.mark.parametrize(
    ("fix", "check", "words", "tried"),
    [
        ("echo more >>a.txt; true", None, "no fewer", True),
        (MEND, FAILS_IF_GOOD, "With the fix", True),
        (MEND, f"echo 'FAILED t.py::old'; {FAILS_IF_GOOD}; false", "also breaks t.py::new", True),
        (f"{MEND}; echo new >new.py; kill -9 $$", None, "signal 9", False),
    ],
)
def test_a_failed_item_leaves_no_branch_and_loses_nothing(repo, fix, check, words, tried):
    outcome = work(repo, fix, check=check)
    assert (outcome.status, outcome.tried) == ("failed", tried)
    assert words in outcome.detail
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    git(repo, "apply", outcome.patch)
    assert git(repo, "diff", "--name-only") == "a.txt"
    assert (repo / "new.py").exists() == ("new.py" in fix)


def test_an_empty_diff_is_not_done(repo):
    outcome = work(repo, "true")
    assert (outcome.status, outcome.detail, outcome.patch) == ("failed", "Nothing was changed.", None)


def test_what_copy_and_setup_leave_is_never_committed(repo):
    write(repo, {".env": "A=1\n"})
    fix = f"{MEND}; mkdir __pycache__; touch new.py built/more __pycache__/x; git add -A; git commit -qm Mine"
    outcome = work(repo, fix, copy=[".env"], setup="mkdir built; touch built/x; echo more >>README.md")
    assert changed(repo, outcome.branch) == ["a.txt", "new.py"]
    assert git(repo, "log", "--format=%s", f"main..{outcome.branch}") == "Fix words findings in a.txt"


def test_a_hook_that_insists_on_conventional_commits_is_satisfied(repo):
    for number in range(3):
        commit(repo, {"n": f"{number}"}, f"feat(n): add {number}")
    write(repo, {".git/hooks/commit-msg": '#!/bin/sh\ngrep -q "^chore: fix words" "$1"\n'})
    assert work(repo, check="git diff --quiet HEAD").detail == "`git diff --quiet HEAD` passes"


def test_a_branch_that_the_fix_checked_out_is_not_moved(repo):
    git(repo, "branch", "theirs", "HEAD~")
    work(repo, "git checkout -q theirs; true")
    assert git(repo, "rev-parse", "theirs") == git(repo, "rev-parse", "main~")


def test_file_names_stay_text(repo):
    names = ["-x", "$(touch pwned) 'a\".txt"]
    commit(repo, dict.fromkeys(names, "bad\n") | {"queue.json": json.dumps([{"title": "T", "path": n} for n in names])})
    outcome = work(repo, queue="grep -q good ./-x || cat queue.json")
    assert [git(repo, "show", f"{outcome.branch}:{name}") for name in names] == ["good", "good"]
    assert len(changed(repo, outcome.branch)) == 2


def test_items_share_a_worktree_but_not_their_changes(repo):
    commit(repo, {f"{top}/{n}.txt": "bad\n" for top in "bc" for n in range(20)})
    outcome = work(repo, setup="echo x >>../setups", check="touch made-by-check")
    assert {path.split("/")[0] for path in changed(repo, outcome.branch)} == {"c"}
    assert Path(repo.parent, "workspace/setups").read_text() == "x\n"


def test_a_worktree_that_a_killed_worker_left_is_kept(repo):
    left = repo.parent / "workspace/tree-1"
    git(repo, "worktree", "add", "--detach", left)
    write(left, {"a.txt": "half done\n"})
    assert work(repo).status == "done"
    assert (left / "a.txt").read_text() == "half done\n"
