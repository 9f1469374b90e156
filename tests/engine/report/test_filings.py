from engine.hosts.git.command import Git
from engine.lane.documents import Filing
from engine.report.build import build_report
from engine.report.fingerprints import fingerprints
from engine.report.history import dismissed, filed
from tests.support.program import fleet_command, fleet_json
from tests.support.reports import lane, run_facts
from tests.support.repos import commit, make_repo

LOAD = "def load(text):\n    return eval(text)\n"
SAVE = LOAD.replace("load", "save")


def ids(repo, source, *lines, title="Use of eval"):
    base = commit(repo, {"app.py": source})
    return fingerprints(Git(str(repo)), base, [Filing(title=title, path="app.py", line=line) for line in lines])


def test_a_fingerprint_survives_moved_and_reindented_lines(repo):
    moved = "import os\r\n\r\ndef load(text, strict):\r\n# why\r\n    if text:\r\n        return eval(text)\r\n"
    assert ids(repo, LOAD, 2) == ids(repo, moved, 6)


def test_a_fingerprint_survives_a_line_number_in_the_title(repo):
    assert ids(repo, LOAD, 2, title="Redefined from line 1") == ids(repo, "\n" + LOAD, 3, title="Redefined from line 2")


def test_a_copy_of_the_line_elsewhere_does_not_take_its_fingerprint(repo):
    [old] = ids(repo, LOAD, 2)
    copy, original = ids(repo, SAVE + LOAD, 2, 4)
    assert original == old != copy


def test_twin_lines_differ_whichever_of_them_is_filed(repo):
    twins = "eval(x)\neval(x)\n"
    first, second = ids(repo, twins, 1, 2)
    assert first != second
    assert ids(repo, "\n" + twins, 3) == [second]


def test_a_changed_line_is_another_finding(repo):
    assert ids(repo, LOAD, 2) != ids(repo, LOAD.replace("eval(text)", "eval(input())"), 2)


def test_places_that_the_commit_lacks_are_known_by_their_numbers(repo):
    places = [("README.md", 99), ("README.md", 98), ("gone.py", 1), ("../x", 1), ("a\nb", 1), (".", 1), (None, 1)]
    found = fingerprints(Git(str(repo)), "HEAD", [Filing(title="Odd", path=path, line=line) for path, line in places])
    assert len(set(found)) == len(places)


def test_one_row_cites_every_lane_and_keeps_each_ones_own_text(store, repo):
    bugs = lane("bugs", filings=[("Use of eval", "./app.py", 2)])
    security = lane("security", filings=[("use of EVAL", "/lanes/s/app.py", 3, "S307", "Why")], worktree="/lanes/s")
    [row] = build_report(store, run_facts(repo, bugs, security)).filings
    assert (row.title, row.path, row.line, row.raised_by) == ("Use of eval", "app.py", 2, ["bugs", "security"])
    assert [raised.filing for raised in row.texts] == bugs.filings + security.filings


def test_filings_are_new_or_seen_before_in_this_repository(store, repo, tmp_path):
    commit(repo, {"app.py": LOAD})
    first = build_report(store, run_facts(repo, lane("bugs", filings=[("Use of eval", "app.py", 2)])))
    commit(repo, {"app.py": SAVE + LOAD})
    again = lane("bugs", filings=[("Use of eval", "app.py", 2), ("Use of eval", "app.py", 4)])
    facts = run_facts(repo, again, run=2)
    second = build_report(store, facts)
    assert [(row.line, row.new) for row in second.filings] == [(2, True), (4, False)]
    assert second.filings[1].id == first.filings[0].id
    assert sorted(filed(store, facts.repo, "bugs")) == sorted(row.id for row in second.filings)
    assert filed(store, facts.repo, "security") == []
    other = make_repo(tmp_path / "other", {"app.py": SAVE + LOAD})
    assert [row.new for row in build_report(store, run_facts(other, again, run=3)).filings] == [True, True]


def test_the_operator_can_dismiss_a_filing_for_good_and_undo_it(store, repo):
    bugs = lane("bugs", filings=[("Use of eval", "app.py", 2), ("Leaked handle", "io.py", 9)])
    security = lane("security", filings=[("Use of eval here", "app.py", 2)])
    facts = run_facts(repo, bugs, security)
    unwanted = build_report(store, facts).filings[0].id

    assert "'nonsense'" in fleet_command("dismiss", unwanted, "nonsense", cwd=repo, code=1).stderr
    assert dismissed(store, facts.repo) == []
    assert "Use of eval" in fleet_command("dismiss", unwanted.upper(), cwd=repo).stdout
    assert fleet_json("dismiss", cwd=repo) == [{"id": unwanted, "title": "Use of eval", "dismissed": True}]
    assert len(dismissed(store, facts.repo)) == 2

    later = build_report(store, run_facts(repo, security, run=2))
    assert later.filings == []
    assert "Left out as dismissed: 1 filing." in later.assumptions
    fleet_command("dismiss", "--undo", unwanted, cwd=repo)
    assert [row.new for row in build_report(store, run_facts(repo, security, run=3)).filings] == [False]
