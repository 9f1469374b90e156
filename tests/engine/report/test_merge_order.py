import pytest

from engine.config.model import Config, Fleet
from engine.hosts.git.repository import Repository
from engine.lane.documents import Evidence, Mergeable
from engine.report import merge_order as module
from engine.report.history import remember_lane
from engine.report.merge_order import merge_order
from engine.verify.model import LaneResult
from tests.support.repos import commit, git, make_repo

LINES = [f"line {number}\n" for number in range(30)]


def edited(number, text):
    return "".join([*LINES[:number], text + "\n", *LINES[number + 1 :]])


class Project:
    def __init__(self, store, root):
        self.store, self.root = store, root
        self.repository = Repository.containing(str(root))
        self.config = Config(fleets=[Fleet(name=name, command="true") for name in ("lint", "docs")])

    def branch(self, name, *changes, start="main", fleet="lint", **fields):
        git(self.root, "switch", "-q", "-c", name, start)
        tip = [commit(self.root, files, f"Work on {name}") for files in changes][-1]
        git(self.root, "switch", "-q", "main")
        paths = [path for files in changes for path in files]
        return Mergeable(fleet=fleet, ref=name, commit=tip, paths=paths, **{"item": name, **fields})

    def verify(self, *refs, run=1, wave=2, verdict="verified", base="main"):
        result = LaneResult(fleet=refs[0].fleet, verdict=verdict, reason="", mergeable=list(refs))
        remember_lane(self.store, self.repository.common_dir, run, wave, result, base)

    def order(self):
        return merge_order(self.store, self.repository, "main", self.config)

    def refs(self):
        return {ref.ref: ref for ref in self.order().refs}


@pytest.fixture
def project(store, tmp_path):
    return Project(store, make_repo(tmp_path / "a répo: here", {"a.txt": "".join(LINES), "index": "0\n"}))


def test_only_verified_lanes_refs_and_a_later_verdict_replaces_an_earlier(project):
    ref = project.branch("fix", {"b.txt": "b"})
    project.verify(ref)
    project.verify(ref)
    assert [(found.ref, found.run) for found in project.order().refs] == [("fix", 1)]
    project.verify(ref, verdict="rejected")
    assert project.refs() == {}


def test_by_run_then_wave_roster_and_item(project):
    made = {name: project.branch(name, {name: name}, fleet=name[:4]) for name in ("docs1", "lintz", "linta", "docs2")}
    project.verify(made["docs2"], run=2, wave=2)
    project.verify(made["lintz"], made["linta"], run=2, wave=2)
    project.verify(made["docs1"], run=1, wave=4)
    assert list(project.refs()) == ["docs1", "lintz", "linta", "docs2"]
    project.verify(made["lintz"], made["linta"], run=2, wave=3)
    assert list(project.refs()) == ["docs1", "docs2", "lintz", "linta"]


def test_a_stacked_ref_comes_after_what_it_stands_on(project):
    low = project.branch("low", {"a.txt": edited(3, "low")})
    middle = project.branch("middle", {"a.txt": edited(3, "middle")}, start="low")
    top = project.branch("top", {"c": "c"}, start="middle")
    project.verify(top, middle, low)
    found = [(ref.ref, sorted(ref.stands_on), ref.conflicts) for ref in project.order().refs]
    assert found == [("low", [], []), ("middle", ["low"], []), ("top", ["low", "middle"], [])]


@pytest.mark.parametrize(("landed", "stands_on"), [(False, ["low"]), (True, [])])
def test_a_ref_still_stands_on_a_deleted_one_unless_that_landed(project, landed, stands_on):
    project.verify(project.branch("low", {"b": "b"}), project.branch("top", {"c": "c"}, start="low"))
    if landed:
        commit(project.root, {"b": "b"}, "Squashed")
    git(project.root, "branch", "-D", "low")
    assert [(ref.ref, ref.stands_on) for ref in project.order().refs] == [("top", stands_on)]


def test_several_records_that_cite_one_branch_give_one_ref(project):
    ref = project.branch("words", {"b": "b"}, evidence=[Evidence(kind="branch", ref="words", note="one")])
    project.verify(ref, ref.model_copy(update={"evidence": [Evidence(kind="branch", ref="words", note="two")]}))
    [found] = project.order().refs
    assert [evidence.note for evidence in found.evidence] == ["one", "two"]


def test_the_conflicts_that_the_real_diffs_show(project):
    project.verify(
        project.branch("one", {"a.txt": edited(3, "one"), "é x": "1"}),
        project.branch("far", {"a.txt": edited(20, "far")}),
        project.branch("two", {"a.txt": edited(3, "two")}),
        project.branch("folder", {"é x/inside": "1"}),
    )
    objects = git(project.root, "count-objects")
    found = {name: ref.conflicts for name, ref in project.refs().items()}
    assert found == {"one": ["two", "folder"], "far": [], "two": ["one"], "folder": ["one"]}
    assert git(project.root, "count-objects") == objects


def test_pairs_that_were_not_tried_are_owned_up_to(project, monkeypatch):
    monkeypatch.setattr(module, "MOST_TRIALS", 1)
    project.verify(*(project.branch(name, {"a.txt": name}) for name in ("x", "y", "z")))
    order = project.order()
    assert [ref.conflicts for ref in order.refs] == [[], ["z"], ["y"]]
    assert "Only the newest 1 pairs" in order.notes[0]


def test_a_regeneration_step_after_each_ref_that_touches_a_shared_generated_path(project):
    generates = {"index": "make index", "own": "make own"}
    project.config = Config(fleets=[Fleet(name="lint", command="true", generates=generates)])
    project.verify(
        project.branch("one", {"index": "1\n", "own": "1"}),
        project.branch("plain", {"b": "b"}),
        project.branch("two", {"index": "2\n"}),
    )
    found = [([(step.path, step.command) for step in ref.regenerate], ref.conflicts) for ref in project.order().refs]
    assert found == [([("index", "make index")], []), ([], []), ([("index", "make index")], [])]


@pytest.mark.parametrize("edited_again", [False, True])
@pytest.mark.parametrize(
    "route",
    [
        [("merge", "--no-edit", "fix")],
        [("merge", "--squash", "fix"), ("commit", "-m", "Squashed")],
        [("cherry-pick", "main..fix")],
    ],
    ids=["merged", "squashed", "rebased"],
)
def test_a_landed_branch_waits_no_more(project, route, edited_again):
    project.verify(
        project.branch("fix", {"a.txt": edited(3, "fixed")}, {"b": "b"}), project.branch("other", {"c": "c"})
    )
    commit(project.root, {"unrelated": "x"})
    for step in route:
        git(project.root, *step)
    if edited_again:
        commit(project.root, {"a.txt": edited(3, "and again")})
    assert list(project.refs()) == ["other"]


def test_a_branch_of_which_only_a_part_landed_still_waits(project):
    project.verify(project.branch("fix", {"a.txt": edited(3, "fixed")}, {"b": "b"}))
    commit(project.root, {"unrelated": "x"})
    git(project.root, "cherry-pick", "fix~1")
    commit(project.root, {"a.txt": edited(3, "and again")})
    assert project.refs()["fix"].conflicts == ["main"]


def test_work_that_reached_the_remotes_base_has_landed_and_a_pushed_branch_is_not_deleted(project, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "origin.git")
    git(project.root, "remote", "add", "origin", tmp_path / "origin.git")
    project.verify(project.branch("fix", {"b": "b"}), project.branch("pushed", {"c": "c"}))
    git(project.root, "push", "-q", "origin", "fix:main", "pushed")
    git(project.root, "branch", "-D", "pushed")
    assert list(project.refs()) == ["pushed"]


def test_a_deleted_branch_is_gone_even_once_its_commits_are_pruned(project):
    project.verify(project.branch("fix", {"b": "b"}, pr="#1"), project.branch("also", {"c": "c"}))
    git(project.root, "branch", "-D", "also")
    assert list(project.refs()) == ["fix"]
    git(project.root, "branch", "-D", "fix")
    git(project.root, "reflog", "expire", "--expire=now", "--all")
    git(project.root, "prune")
    assert project.order() == ([], [])


def test_a_branch_that_moved_is_no_longer_offered_as_verified(project):
    project.verify(project.branch("fix", {"b": "b"}))
    git(project.root, "branch", "-f", "fix", project.branch("more", {"c": "c"}, start="fix").commit)
    assert project.order() == ([], ["fix has moved since run 1 verified it, so it is not in the merge order."])


def test_only_for_the_same_base_branch(project):
    project.verify(project.branch("fix", {"b": "b"}), base="release")
    assert project.refs() == {}


@pytest.mark.parametrize(
    ("fresh", "waiting"),
    [
        ({"item": "old"}, ["fresh"]),
        ({"evidence": [Evidence(kind="branch", ref="fresh", note="supersedes: x old\nfixes: 1")]}, ["fresh"]),
        ({"item": "old", "fleet": "docs"}, ["old", "fresh"]),
        ({}, ["old", "fresh"]),
    ],
)
def test_a_fresh_branch_supersedes_one_that_conflicts_with_the_base(project, fresh, waiting):
    project.verify(project.branch("old", {"a.txt": edited(3, "old")}))
    commit(project.root, {"a.txt": edited(3, "theirs")})
    assert project.refs()["old"].conflicts == ["main"]
    project.verify(project.branch("fresh", {"a.txt": edited(3, "fresh")}, **fresh), run=2)
    assert list(project.refs()) == waiting


def test_a_branch_that_still_merges_is_not_superseded(project):
    project.verify(project.branch("old", {"a.txt": edited(3, "old")}))
    project.verify(project.branch("fresh", {"a.txt": edited(20, "fresh")}, item="old"), run=2)
    assert list(project.refs()) == ["old", "fresh"]


def test_a_conflict_with_the_base_is_not_blamed_on_a_newer_ref(project):
    project.verify(project.branch("old", {"index": "old\n", "a.txt": edited(3, "old")}))
    commit(project.root, {"index": "theirs\n"})
    project.verify(project.branch("new", {"a.txt": edited(20, "new")}), run=2)
    assert [ref.conflicts for ref in project.order().refs] == [["main"], []]


def test_a_base_that_was_renamed_is_named_as_why_nothing_waits(project):
    project.verify(project.branch("fix", {"b.txt": "b"}))
    git(project.root, "branch", "--move", "main", "trunk")
    assert project.order() == ([], ["The base branch main no longer exists, so nothing is in the merge order."])
