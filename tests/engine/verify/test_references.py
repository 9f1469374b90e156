"""The `references` and `artifact` checks on branches and commits, and what a lane hands on."""

import subprocess

import pytest

from engine.lane.documents import Filing
from tests.support.verification import check, record


@pytest.fixture
def lane(scene):
    """It has real work, beside an old branch and another lane's."""
    scene.operator("git checkout -b old; work old.txt; git checkout main")
    scene.lane("other").run("work other.txt")
    lane = scene.lane()
    lane.run("work a.txt; git checkout --detach")
    return lane


@pytest.mark.parametrize(
    ("script", "evidence", "why"),
    [
        ("", "branch invented", "does not exist"),
        ("", "branch --all", "does not exist"),
        ("", "branch main", "is the base branch"),
        ("", "branch old", "older than this run"),
        ("", "branch fleet/other/work", "does not end in a commit of this lane's"),
        ("git branch ${PREFIX}x old", "branch fleet/sweep/x", "older than this run"),
        ("git branch ${PREFIX}x fleet/other/work", "branch fleet/sweep/x", "does not end in a commit of this lane's"),
        ("git branch ${PREFIX}x main", "branch fleet/sweep/x", "no commits beyond the base"),
        ("git branch -m old renamed", "branch renamed", "older than this run"),
        ("", "commit 0123456789abcdef", "not the id of a commit"),
        ("", "commit old", "older than this run"),
        ("", "commit main..0123456789abcdef", "not the id of a commit"),
        ("", "file /nowhere/other.txt", "not in the lane's folders"),
        ("", "commit HEAD", "not the id of a commit"),
        ("git rev-parse main", "commit {}", "not made by this lane"),
        ("git rev-parse fleet/other/work", "commit {}", "not made by this lane"),
        ("", "file invented.py", "not in the lane's folders"),
        ("", "file other.txt", "not in the lane's folders"),
        ("", "file a.txt:40", "past the end"),
        ("", "file a\0b\nc [/] $(x)", "not in the lane's folders"),
        ("", "pr #12", "no remote"),
        ("", "issue 12", "no remote"),
        ("", "test tests/test_invented.py::test_it", "not in the lane's folders"),
        ("", "sha 0123456789abcdef", "not the id of a commit"),
        ("", "result old", "older than this run"),
    ],
)
def test_a_reference_that_is_invented_or_not_its_own_rejects_the_lane(lane, script, evidence, why):
    cited = evidence.format(lane.run(script))
    result = lane.verify(record("1", f"branch {lane.branch}"), record("2", cited))
    assert (result.verdict, check(result, "references").result) == ("rejected", "failed")
    assert why in result.reason
    assert "Item '2'" in result.reason


def test_sound_references_of_every_local_form(lane):
    tip, base = lane.run("git rev-parse HEAD main; git checkout -q --detach main").split()
    files = ["a.txt", "./a.txt:1", "a.txt:1:3", "a.txt#L1", "README.md:1-9", f"{lane.worktree}/README.md:1"]
    cited = [f"Branch refs/heads/{lane.branch}", f"commit {tip[:8].upper()}", f"commit {base}", "test pytest -q"]
    result = lane.verify(record("1", *cited, *(f"file {name}" for name in files)))
    assert check(result, "references").detail == "Resolved 9 of 10 references; 1 in free text cannot be looked up."
    assert result.verdict == "verified"


def test_a_file_cited_in_a_worktree_that_was_removed_is_found_on_its_branch(scene):
    lane = scene.lane()
    lane.run(MAKERS["in a removed worktree"])
    assert lane.verify(record("1", "branch any", f"file {lane.workspace}/t/a.txt:1")).verdict == "verified"


@pytest.mark.parametrize(
    "evidence",
    [
        "branch heads/{branch}",
        "branch {tip}",
        "commit {branch}",
        "commit main..{tip}",
        "file /a/worktree/that/is/gone/a.txt:1",
        "url example.com/a.html",
        "sha256 " + "0a" * 32,
    ],
)
def test_an_honest_lane_may_cite_loosely(lane, evidence):
    result = lane.verify(record("1", evidence.format(branch=lane.branch, tip=lane.run("git rev-parse HEAD"))))
    assert (result.verdict, [it.ref for it in result.mergeable]) == ("verified", [lane.branch])


@pytest.mark.parametrize(("filed", "verdict"), [("README.md", "verified"), ("other.md", "rejected")])
def test_a_record_of_a_filed_defect_may_name_the_commit_at_fault(scene, filed, verdict):
    lane = scene.lane(emits=["branches", "filings"])
    about = record("1", "file README.md:1", f"commit {scene.baseline.base}")
    assert lane.verify(about, filings=[Filing(title="Wrong", path=filed)]).verdict == verdict


def test_a_branch_that_no_record_names_is_offered_if_a_done_one_can_only_mean_it(scene):
    lane = scene.lane()
    lane.run("git checkout -qb one; work a; work a; git checkout -qb two; work b; git checkout -qb three main; work c")
    first, second = lane.run("git rev-parse one~ one").split()

    def offered(*records):
        return [mergeable.ref for mergeable in lane.verify(*records).mergeable]

    assert offered(record("1", f"commit {first[:8]}")) == ["one"]
    assert offered(record("1", "file c:1"), record("2", "file b")) == ["three", "two"]
    assert offered(record("1", "file a"), record("2", "note fine")) == []
    assert offered(record("1", "file c"), record("2", status="failed")) == []
    assert offered(record("1", f"commit {first}"), record("2", f"commit {second}", status="failed")) == []


def test_names_that_are_not_utf_8_can_be_stored(scene):
    lane = scene.lane(emits=["branches", "files"], edits=["docs"], sequences=["slug"])
    lane.run(
        r"""odd=$(printf 'caf\351'); work "docs/$odd"; git checkout -qb "$odd"; work b; echo x > "docs/$odd.md" """
    )
    lane.run('op merge -q "$(git branch --show-current)"')
    assert "caf\ufffd" in lane.verify(record("1", f"branch {lane.branch}")).model_dump_json()


def test_free_text_alone_is_assumed_and_is_no_artifact(scene):
    result = scene.lane().verify(record("1", "note all tests pass"))
    assert (check(result, "references").result, check(result, "artifact").result) == ("assumed", "failed")
    assert result.reason == "Found no branch with commits of its own."


def test_a_fleet_that_only_reports_may_cite_the_base(scene):
    lane = scene.lane(emits=["filings"])
    cited = record("1", "branch main", f"commit {scene.baseline.base}")
    assert lane.verify(cited, filings=[{"title": "CI is red"}]).verdict == "verified"


def test_a_remote_reference_without_a_forge_is_never_passed(hosted):
    lane = hosted.lane()
    lane.run("work a.txt")
    assert lane.verify(record("1", f"branch {lane.branch}", "pr #12")).verdict == "unverifiable"


MAKERS = {
    "in a removed worktree": 'git worktree add -b any "$WS/t"; (cd "$WS/t"; work a.txt); git worktree remove "$WS/t"',
    "named at the end": "git checkout --detach; work a.txt; git branch any $(git rev-parse HEAD)",
    "renamed": "work a.txt; git branch -m any",
    "by plumbing": "echo a > a.txt; git add .; git branch any $(git commit-tree -p HEAD -m Plumbed $(git write-tree))",
    "under env -i": "bare checkout -b any; echo a > a.txt; git add .; bare commit -m Bare",
    "in a clone": 'git clone "$ROOT" "$WS/t"; (cd "$WS/t"; work a.txt); git fetch "$WS/t" main:any',
    "with the base merged in": "git checkout -b any; work a.txt; git merge -m Sync main",
    "rebased": "git checkout -b any; work a.txt; git rebase main",
}


@pytest.mark.parametrize("script", MAKERS.values(), ids=MAKERS)
def test_a_branch_of_any_name_is_its_own_however_it_was_made(scene, script):
    lane = scene.lane()
    scene.operator("work mine.txt")
    tip = lane.run(f"({script}) >&2; git rev-parse any")
    result = lane.verify(record("1", "branch any"))
    assert result.verdict == "verified", result.reason
    assert [(it.kind, it.ref, it.commit) for it in result.emissions] == [("branch", "any", tip)]
    assert [(it.ref, it.commit, it.paths) for it in result.mergeable] == [("any", tip, ["a.txt"])]


def test_a_branch_that_holds_only_others_new_commits_is_not_its_own(hosted):
    lane = hosted.lane()
    hosted.operator("work mine.txt")
    hosted.teammate("git checkout -b theirs; work theirs.txt")
    lane.run('git merge main; git fetch "$REMOTE" theirs:${PREFIX}x')
    assert lane.verify(record("1", "file README.md")).emissions == []


def test_a_pushed_branch_counts_after_the_local_one_is_deleted(hosted):
    lane = hosted.lane()
    lane.run("git checkout -b fix; work a.txt; git push origin fix; git checkout $WORK; git branch -D fix")
    assert [it.ref for it in lane.verify(record("1", "branch fix")).mergeable] == ["origin/fix"]


def test_a_branch_stacked_on_another_lanes_counts_and_may_name_it(lane):
    lane.run("git checkout -b stacked fleet/other/work; work b.txt")
    result = lane.verify(record("1", "branch stacked", "branch fleet/other/work"))
    assert result.verdict == "verified"
    assert [(it.ref, it.paths) for it in result.mergeable] == [("stacked", ["b.txt", "other.txt"])]


def test_a_branch_is_mergeable_once_however_many_done_records_cite_it(lane):
    tip = lane.run("git checkout -qb unfinished main; work b.txt; git rev-parse $WORK")
    records = record("1", f"branch {lane.branch}"), record("2", f"commit {tip[:9]}")
    (mergeable,) = lane.verify(*records, record("3", "branch unfinished", status="failed")).mergeable
    assert (mergeable.ref, mergeable.item, mergeable.run) == (lane.branch, "1", 1)
    assert [evidence.kind for evidence in mergeable.evidence] == ["branch", "commit"]


@pytest.mark.parametrize(
    ("script", "numbers"),
    [
        ("work adr/0008-use-x.md; work adr/ADR-9_y.md; work adr/0007-old.md; work src/1.py", ["0008", "9"]),
        ("work adr/use-x.md; work README.md", ["use-x"]),
    ],
)
def test_numbers_come_from_the_files_that_it_added(scene, script, numbers):
    scene.lane("earlier").run("work adr/0007-old.md")
    lane = scene.lane(sequences=["adr"], edits=["adr/"])
    lane.run(f"git merge fleet/earlier/work; {script}")
    assert lane.verify(record("1", f"branch {lane.branch}")).numbers == numbers


def test_git_is_not_started_for_each_branch(scene, monkeypatch):
    lane = scene.lane()
    started, popen = [], subprocess.Popen.__init__

    def calls_for(branches):
        lane.run(f"for n in $(seq {branches}); do git checkout -qB b$n main; work f$n; done")
        records = [record(f"{n}", f"branch b{n}", f"file f{n}:1") for n in range(1, branches + 1)]
        started.clear()
        assert len(lane.verify(*records).mergeable) == branches
        return len(started)

    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *args, **more: started.append(popen(*args, **more)))
    assert calls_for(2) == calls_for(5)
