from hypothesis import given, settings
from hypothesis import strategies as st

from engine.config.model import Fleet
from engine.fleets.recipes.agenda import MOST_ITEMS, Action, Agenda, make_items, probe, read_agenda
from engine.fleets.recipes.findings import Finding, Queue, files_of
from engine.fleets.recipes.gate_text import gate_text
from engine.fleets.recipes.grouping import is_small
from engine.fleets.recipes.jobs import make_jobs
from engine.fleets.recipes.second_day import Sifted, branch_note, superseded
from engine.lane.documents import Evidence, Mergeable
from engine.limits import MAX_DOCUMENT
from tests.support.recipes import MEND, assignment_for
from tests.support.repos import commit

FIXER = Fleet(name="words", queue="q", fix="f")
paths = st.lists(st.sampled_from(["a", "b", "-x", "é =", "A"]), min_size=1, max_size=4).map("/".join) | st.none()


@settings(max_examples=40)
@given(st.lists(st.tuples(paths, st.integers(1, 120), st.booleans()), max_size=60))
def test_every_finding_is_in_one_small_item_and_no_file_is_fixed_twice(spread):
    findings = [Finding("T", path, line, fixable=fixable) for path, lines, fixable in spread for line in range(lines)]
    items = make_items(findings, FIXER)
    assert sorted(id(each) for item in items for each in item.findings) == sorted(map(id, findings))
    assert all(is_small(item.findings) or len(files_of(item.findings)) <= 1 for item in items)
    fixed = [file for item in items if item.action is Action.FIX for file in files_of(item.findings)]
    assert len(set(fixed)) == len(fixed)
    assert len({item.id for item in items}) == len(items)


def test_a_small_chore_is_one_item_and_a_large_one_is_split_by_folder():
    def labels(files):
        findings = [Finding("T", f"src/{top}/{n}.py", rule="R") for top in ("a", "ab") for n in range(files)]
        return [item.label for item in make_items(findings, FIXER)]

    assert labels(3) == ["Fix 6 findings (R) in src/"]
    assert labels(20) == ["Fix 20 findings (R) in src/a/", "Fix 20 findings (R) in src/ab/"]


def test_what_is_beyond_the_batch_is_counted_but_claims_no_region(repo):
    commit(repo, {f"{top}/{n}.txt": "bad\n" for top in "abc" for n in range(20)})
    probed = probe(assignment_for(repo, config={"fix": MEND, "batch": 2}), str(repo))
    assert probed["depth"] == 3
    assert [(item["id"], len(item["paths"])) for item in probed["items"]] == [("a", 20), ("b", 20)]


def test_the_largest_gate_fits(repo):
    wide = "😀" * 300
    findings = [Finding(wide, wide, n, rule=f"{n % MOST_ITEMS}", source=wide) for n in range(20_000)]
    items = make_items(findings, Fleet(name="words", queue="q"))
    for offered in (items, items[:20]):
        text = gate_text(Agenda(offered, [], Sifted([], [], [], []), Queue([])), assignment_for(repo))
        assert len(text.encode()) < MAX_DOCUMENT
        assert "more" in text


def test_corrections_ticked_one_by_one_share_a_branch(repo):
    items = make_items([Finding("T", f"{n}.md", 1, confirm=True, fingerprint=f"{n}") for n in range(5)], FIXER)
    [job] = make_jobs(items[1:], assignment_for(repo))
    assert (len(items), files_of(job.findings)) == (5, ["1.md", "2.md", "3.md", "4.md"])


def test_an_item_starts_from_the_top_of_this_runs_branches_on_its_files(repo):
    def starts(*refs):
        [job] = make_jobs(make_items([Finding("T", "a")], FIXER), assignment_for(repo, merge_order=list(refs)))
        return [ref.ref for ref in job.stands_on]

    def ref(name, **fields):
        return Mergeable(**{"fleet": "other", "ref": name, "run": 2, "paths": ["a"], **fields})

    assert starts(ref("old", run=1), ref("elsewhere", paths=["b"])) == []
    assert starts(ref("low"), ref("top", stands_on=["low"])) == ["top"]
    assert starts(ref("one"), ref("two")) == ["one", "two"]


def test_waiting_work_is_not_done_again_unless_it_conflicts(repo):
    def agenda(**fields):
        return read_agenda(assignment_for(repo, config={"fix": MEND}, **fields), str(repo))

    commit(repo, {"a.txt": "bad\n"})
    note = branch_note(agenda().items[0].findings, ["older"])
    evidence = [Evidence(kind="branch", ref="old", note=note)]
    waiting = Mergeable(fleet="words", ref="old", run=1, paths=["a.txt"], evidence=evidence)
    commit(repo, {"a.txt": "moved\nbad\n"})
    assert probe(assignment_for(repo, config={"fix": MEND}, merge_order=[waiting]), str(repo)) == {
        "depth": 0,
        "items": [],
        "note": "1 finding fixed on branches that wait to land",
    }
    stale = [waiting.model_copy(update={"conflicts": ["main"]})]
    assert len(agenda(merge_order=stale).items) == 1
    assert superseded(["a.txt"], assignment_for(repo, merge_order=stale)) == ["old"]
