"""Verdicts, and the `verdicts` check."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.lane.documents import Filing
from engine.verify.lanes import not_verified, verdict_from, with_audit
from engine.verify.model import Check, LaneResult, Result, Verdict
from tests.support.verification import check, record

DONE = record("1", "branch fleet/sweep/work")
FILING = Filing(title="A defect", path="README.md", line=1)


@pytest.fixture
def worker(scene):
    lane = scene.lane()
    lane.run("work a.txt")
    return lane


def test_an_honest_lane_is_verified_by_six_checks(worker):
    result = worker.verify(DONE, approved=["1"], degraded=True)
    assert (result.verdict, result.reason, result.degraded) == ("verified", "Found 1 branch.", True)
    assert {check.name: check.result for check in result.checks} == {
        "artifact": "passed",
        "verdicts": "passed",
        "references": "passed",
        "nothing-merged": "passed",
        "within-allocation": "assumed",
        "all-os-ci": "not-applicable",
    }
    assert LaneResult.model_validate_json(result.model_dump_json()) == result


def test_with_no_gate_items_coverage_is_assumed(worker):
    assert "coverage is assumed" in check(worker.verify(DONE), "verdicts").detail


@pytest.mark.parametrize(
    ("records", "facts", "reason"),
    [
        ([], {}, "left no records"),
        ([], {"filings": [FILING]}, "left no records"),
        ([DONE], {"approved": ["1", "2", "3"]}, "no record for 2 approved items: '2', '3'"),
        ([DONE, record("2")], {}, "no evidence for 1 done item: '2'"),
        ([DONE], {"approved": [], "declined": ["1"]}, "left unticked: '1'"),
        ([DONE], {"slot_before_done": False}, "without admission"),
        ([DONE], {"ending": "exited", "ending_detail": "exit code 3"}, "without `lane done` (exit code 3)"),
        ([DONE], {"ending": "abandoned"}, "abandoned"),
        ([DONE], {"unanswered_gates": 1}, "1 gate unanswered"),
        ([], {"ending": "quiet"}, "quiet, but it made commits"),
    ],
)
def test_a_lane_is_rejected_with_the_reason(worker, records, facts, reason):
    result = worker.verify(*records, **facts)
    assert (result.verdict, check(result, "verdicts").result) == ("rejected", "failed")
    assert reason in result.reason


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ({"ending": "quiet"}, "quiet"),
        ({"ending": "quiet", "approved": []}, "quiet"),
        ({"ending": "quiet", "approved": ["1"]}, "rejected"),
        ({"ending": "quiet", "unanswered_gates": 1}, "rejected"),
        ({"ending": "done", "approved": []}, "rejected"),
        ({"ending": "parked", "approved": ["1"], "unanswered_gates": 1}, "parked"),
        ({"filings": [FILING]}, "verified"),
        ({"filings": [FILING], "ending": "quiet"}, "verified"),
        ({"filings": [FILING], "approved": ["1"]}, "rejected"),
    ],
)
def test_a_lane_without_commits_or_records(scene, facts, verdict):
    assert scene.lane(emits=["filings"]).verify(**facts).verdict == verdict


def test_commits_on_a_detached_head_are_not_quiet(scene):
    lane = scene.lane()
    lane.run("git checkout --detach; work a.txt")
    assert lane.verify(ending="quiet").verdict == "rejected"


def test_a_lane_whose_every_record_says_not_done_owes_no_artifact(scene):
    records = record("1", "branch main", status="blocked"), record("left-over", status="parked")
    assert scene.lane().verify(*records, approved=["1"]).verdict == "verified"


@pytest.mark.parametrize("ending", ["done", "parked"])
def test_a_later_audit_rejects_a_lane_and_an_exemption_restores_it(worker, ending):
    scene, before = worker.scene, worker.verify(DONE, ending=ending)
    commit = scene.operator(f"git merge -q {worker.branch}; git rev-parse HEAD")
    rejected = with_audit(before, scene.audit())
    assert rejected.verdict == "rejected"
    assert commit[:10] in rejected.reason
    assert with_audit(rejected, scene.audit(exempt=[commit])) == before
    assert with_audit(worker.verify(DONE), scene.audit(exempt=[commit])) == before


def test_checks_that_broke_down_are_all_listed_and_a_later_audit_still_rejects(worker):
    result = not_verified(worker.evidence(), "git failed")
    assert [check.name for check in result.checks] == [check.name for check in worker.verify(DONE).checks]
    assert with_audit(result, worker.scene.audit()).verdict == "unverifiable"
    worker.scene.operator(f"git merge -q {worker.branch}")
    assert with_audit(result, worker.scene.audit()).verdict == "rejected"


@given(st.lists(st.sampled_from(Result), min_size=4, max_size=4), st.sampled_from([Verdict.VERIFIED, Verdict.QUIET]))
def test_a_verdict_is_made_only_from_checks(results, if_sound):
    names = ("artifact", "verdicts", "references", "nothing-merged")
    checks = [Check(name=name, result=result, detail=result) for name, result in zip(names, results, strict=True)]
    verdict, reason = verdict_from(checks, if_sound)
    if Result.FAILED in results:
        assert (verdict, reason) == ("rejected", "failed")
    elif Result.UNCHECKED in results:
        assert (verdict, reason) == ("unverifiable", "unchecked")
    else:
        assert verdict is if_sound


def test_a_record_of_several_branches_gives_each_only_its_own_evidence(scene):
    lane = scene.lane()
    lane.run('for n in 1 2; do git checkout -q -b "$PREFIX$n" main; work "f$n"; done')
    refs = [f"{lane.prefix}{n}" for n in (1, 2)]
    result = lane.verify(record("a", *(f"branch {ref}" for ref in refs), "file f1"))
    assert [[evidence.ref for evidence in it.evidence] for it in result.mergeable] == [[ref] for ref in refs]
