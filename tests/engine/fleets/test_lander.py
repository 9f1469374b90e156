"""What lands, in which order, and after which tests."""

import pytest

from engine.fleets.lander.gate_text import gate_text, labels
from engine.fleets.lander.landing import Lander
from engine.fleets.lander.lane import land_ticked, probe
from engine.fleets.lander.queue import survey
from engine.hosts.git.repository import Repository
from engine.plan.model import Regeneration
from tests.support.landing import assignment, branch, land, statuses
from tests.support.repos import commit, git, write

INDEX = "ls docs > index.txt"
REGENERATE = [Regeneration(path="index.txt", command=INDEX)]


def files_on_main(repo):
    return git(repo, "ls-tree", "-r", "--name-only", "main").split("\n")


def test_only_what_was_ticked_lands(repo):
    a, b, c = (branch(repo, name, {name: "x"}) for name in "abc")
    first, second = land(repo, a, b, c, tick=["a", "c"])
    assert files_on_main(repo) == ["README.md", "a", "c"]
    assert git(repo, "log", "-1", "--format=%P") == f"{a.commit} {c.commit}"
    assert (first.evidence[0].ref, second.evidence[0].ref) == (a.commit, git(repo, "rev-parse", "main"))
    assert "no tests ran" in first.summary
    assert git(repo, "status", "--porcelain") == "" and len(git(repo, "worktree", "list").splitlines()) == 1


def test_it_lands_the_commit_shown_though_the_branch_moves(repo):
    a = branch(repo, "a", {"a": "x"})
    later = branch(repo, "later", {"unseen": "x"}, start="a")
    land(repo, a, at_the_gate=lambda: git(repo, "branch", "-f", "a", later.commit))
    assert git(repo, "rev-parse", "main") == a.commit


def test_a_pin_that_is_not_the_commit_shown_lands_nothing(repo):
    job, repository = assignment(repo, [branch(repo, "a", {"a": "x"})]), Repository.containing(str(repo))
    queue = survey(job, repository)
    for pin in (None, job.base):
        assert land_ticked(Lander(job, repository, queue.unlanded()), queue.offers[0], pin).status == "blocked"
    assert git(repo, "rev-parse", "main") == job.base


@pytest.mark.parametrize("declared", [["a"], []])
def test_a_stacked_ref_lands_only_with_what_it_stands_on(repo, declared):
    a = branch(repo, "a", {"a": "x"})
    b = branch(repo, "b", {"b": "x"}, start="a", stands_on=declared)
    (alone,) = land(repo, a, b, tick=["b"])
    assert "stands on a" in alone.blocker and files_on_main(repo) == ["README.md"]
    assert statuses(land(repo, a, b, check="test ! -e a")) == ["blocked", "blocked"]
    assert statuses(land(repo, a, b)) == ["done", "done"]


def test_a_ref_that_stands_on_work_turned_down_does_not_land(repo):
    branch(repo, "a", {"a": "x"})
    (record,) = land(repo, branch(repo, "b", {"b": "x"}, start="a", stands_on=["a"]))
    assert "stands on a" in record.blocker and files_on_main(repo) == ["README.md"]


def test_a_conflict_leaves_the_base_as_it_was_and_the_rest_land(repo):
    a, b = branch(repo, "a", {"README.md": "a\n"}), branch(repo, "b", {"README.md": "b\n"})
    records = land(repo, a, b, branch(repo, "c", {"c": "x"}))
    assert statuses(records) == ["done", "blocked", "done"]
    assert "conflicts with the base in README.md" in records[1].blocker
    assert (repo / "README.md").read_text() == "a\n"


def test_each_merge_is_tested_on_the_current_base(repo, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    a, b = branch(repo, "a", {"a": "x"}), branch(repo, "b", {"b": "x"})
    first, second = land(repo, a, b, check='if [ -e a -a -e b ]; then echo "clash $API_TOKEN"; exit 1; fi')
    assert first.status == "done" and "passed" in first.summary
    assert "red" in second.blocker and second.blocker.endswith("clash $API_TOKEN")
    assert git(repo, "rev-parse", "main") == a.commit


def test_a_check_already_red_on_the_base_blocks_nothing(repo):
    check = "echo 'FAILED t.py::old'; test -e a && echo 'FAILED t.py::new'; exit 1"
    (record,) = land(repo, branch(repo, "a", {"a": "x"}), check=check)
    assert record.status == "done" and record.summary.endswith("was already red, and now fails t.py::new too.")


def test_the_check_runs_with_the_merges_own_setup_and_copies(repo):
    a = branch(repo, "a", {"needs": "x"})
    commit(repo, {"other": "x"})
    write(repo, {".env": "KEY=1"})
    setup = "mkdir installed && cp * installed 2>/dev/null; echo dirt >> README.md"
    (record,) = land(repo, a, setup=setup, copy=[".env"], check="test -e installed/needs -a -e .env")
    assert "passed" in record.summary and files_on_main(repo) == ["README.md", "needs", "other"]


def test_a_file_that_setup_makes_does_not_stop_a_branch_from_adding_it(repo):
    a = branch(repo, "a", {"uv.lock": "theirs"})
    commit(repo, {"other": "x"})
    assert statuses(land(repo, a, setup="echo made > uv.lock")) == ["done"]
    assert (repo / "uv.lock").read_text() == "theirs"


def test_a_base_that_moves_during_the_test_is_merged_and_tested_again(repo, tmp_path):
    a, tested = branch(repo, "a", {"a": "x"}), tmp_path / "tested"
    once = f"test -e {tested} || git -C {repo} commit -q --allow-empty -m Mine; git rev-parse HEAD >> {tested}"
    assert statuses(land(repo, a, check=once)) == ["done"]
    assert tested.read_text().split() == [a.commit, git(repo, "rev-parse", "main")]
    assert git(repo, "log", "-1", "--format=%s", "main^") == "Mine"


def test_what_is_already_on_the_base_is_not_merged_again(repo):
    a = branch(repo, "a", {"a": "x"})
    (record,) = land(repo, a, at_the_gate=lambda: git(repo, "merge", "-q", "a"))
    assert "already on main" in record.summary and git(repo, "rev-parse", "main") == a.commit


def test_it_regenerates_where_told_and_commits_nothing_else(repo):
    write(repo, {".env": "KEY=1"})
    a = branch(repo, "a", {"docs/a": "x"}, regenerate=REGENERATE)
    assert statuses(land(repo, a, copy=[".env"], check="grep a index.txt")) == ["done"]
    assert files_on_main(repo) == ["README.md", "docs/a", "index.txt"]


@pytest.mark.parametrize("told", [REGENERATE, []])
def test_a_conflict_only_in_generated_paths_is_resolved_by_regenerating(repo, told):
    a, b = (branch(repo, name, {f"docs/{name}": "x", "index.txt": f"{name}\n"}, regenerate=told) for name in "ab")
    assert statuses(land(repo, a, b, generates={"index.txt": INDEX})) == ["done", "done"]
    assert (repo / "index.txt").read_text() == "a\nb\n"


def test_a_partly_generated_file_keeps_its_written_part(repo):
    page = "{}\n1\n2\n3\n4\n5\npages: {}\n".format
    commit(repo, {"page": page("Title", "")})
    a = branch(repo, "a", {"docs/a": "x", "page": page("Title", "a")})
    b = branch(repo, "b", {"docs/b": "x", "page": page("A better title", "b")})
    land(repo, a, b, generates={"./page": 'sed -i.bak "s/^pages:.*/pages: $(ls docs | xargs)/" page'})
    assert (repo / "page").read_text() == page("A better title", "a b")


def test_a_conflict_beside_a_generated_one_is_not_resolved(repo):
    a, b = (branch(repo, name, {"docs/same": name, "index.txt": name}) for name in "ab")
    assert land(repo, a, b, generates={"index.txt": INDEX})[1].blocker == "It conflicts with the base in docs/same."


@pytest.mark.parametrize(("command", "said"), [("echo broke; exit 3", "broke"), ("echo >> README.md", "README.md")])
def test_a_generator_that_fails_or_strays_lands_nothing(repo, command, said):
    a = branch(repo, "a", {"a": "x"}, regenerate=[Regeneration(path="index.txt", command=command)])
    assert said in land(repo, a)[0].blocker and files_on_main(repo) == ["README.md"]


def test_a_squashed_branch_with_nothing_to_regenerate_still_lands(repo):
    a = branch(repo, "a", {"a": "x"}, regenerate=[Regeneration(path="index.txt", command="true")])
    commit(repo, {"a": "x"}, "Squashed")
    assert statuses(land(repo, a)) == ["done"] and git(repo, "rev-parse", "main^2") == a.commit


@pytest.mark.parametrize(("hook", "told"), [("pre-merge-commit", []), ("commit-msg", []), ("pre-commit", REGENERATE)])
def test_the_users_hooks_run_even_from_an_ignored_folder(repo, hook, told):
    a = branch(repo, "a", {"docs/a": "x"}, regenerate=told)
    before = commit(repo, {".gitignore": ".husky\n"})
    write(repo, {f".husky/{hook}": "#!/bin/sh\necho not today; exit 1\n"})
    git(repo, "config", "core.hooksPath", ".husky")
    assert "not today" in land(repo, a)[0].blocker and git(repo, "rev-parse", "main") == before


def test_a_formatter_hook_gets_a_second_try(repo):
    a = branch(repo, "a", {"docs/a": "x"}, regenerate=REGENERATE)
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\ngrep -q tidy index.txt || { echo tidy >> index.txt; exit 1; }\n"})
    land(repo, a)
    assert git(repo, "show", "main:index.txt") == "a\ntidy"


def test_the_gate_shows_what_there_is_to_decide_on(repo):
    a = branch(repo, "a", {"README.md": "One\nTwo\n", "new": "x\n"}, degraded=True, conflicts=["main"])
    b = branch(repo, "x=y", {"b": "x\n"}, start="a", stands_on=["a"], regenerate=REGENERATE)
    moved, gone = branch(repo, "moved", {"c": "x"}), branch(repo, "gone", {"d": "x"})
    git(repo, "branch", "-f", "moved", a.commit)
    git(repo, "branch", "-D", "gone")
    job, repository = assignment(repo, [a, b, moved, gone]), Repository.containing(str(repo))
    queue = survey(job, repository)
    first, second, third = (label.split(" · ") for label in labels(queue.offers, job, repository.git).values())
    facts = ["verified", "degraded", "no tests ran", "2 files +3 -1", "conflicts with main"]
    assert first == [f"a @ {a.commit[:8]}", *facts, "lint: Tidy a"]
    assert second[-3:-1] == ["stands on a", "regenerates index.txt"]
    assert third[1] == f"verified at {moved.commit[:8]}, CHANGED SINCE"
    assert "- gone: the branch has been deleted" in gate_text(job, queue)
    assert [item["id"] for item in probe(job)["items"]] == ["a", b.commit, "moved"]
    assert probe(assignment(repo))["depth"] == 0
