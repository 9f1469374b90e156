"""Verification and the merge audit against GitHub, through the real gh."""

import time

import pytest

from engine.verify.cited_forge import SAMPLE
from tests.support.github_api import RATE_LIMITED
from tests.support.verification import Scene, check, record

pytestmark = pytest.mark.agents

SERVER_ERROR = (502, {"message": "Bad gateway"}, {})


@pytest.fixture
def scene(repo, github):
    return Scene(repo)


@pytest.fixture
def lane(scene, github):
    """It has opened pull request 1."""
    lane = scene.lane()
    lane.run("work a.txt; work b.txt; git push origin HEAD")
    lane.url = github.open_pull(lane.branch)
    return lane


def lander_of(scene, github, *, ticked):
    lander, url = scene.lander(), f"{github.url}/pull/1"
    pins = {url: github.head_commit(github.pulls[1])} if ticked else {}
    lander.facts |= {"pins": pins, "approved": list(pins), "declined": [] if ticked else [url]}
    return lander


def test_its_pull_request_is_an_artifact_and_mergeable_under_its_branch(lane, github):
    result = lane.verify(record("1", "pr #1", f"link {github.add_run('CI', 'success')}"))
    assert result.verdict == "verified"
    assert [(it.ref, it.pr, it.paths) for it in result.mergeable] == [(lane.branch, lane.url, ["a.txt", "b.txt"])]


@pytest.mark.parametrize("evidence", ["pr #99", "issue 99", "ci 99", "link https://github.com/acme/widgets/pull/99"])
def test_an_invented_remote_reference_rejects_the_lane(lane, evidence):
    result = lane.verify(record("1", "pr #1", evidence))
    assert (result.verdict, result.reason.endswith("does not exist on GitHub.")) == ("rejected", True)


def test_someone_elses_pull_request_is_not_its_output(lane, github):
    lane.scene.operator("git checkout -b theirs; work theirs.txt; git push origin theirs; git checkout main")
    result = lane.verify(record("1", f"pr {github.open_pull('theirs')}"))
    assert (result.verdict, result.mergeable) == ("rejected", [])


@pytest.mark.parametrize(("age", "verdict"), [(0, "verified"), (3600, "rejected")])
def test_a_tracker_item_counts_if_it_changed_while_the_lane_ran(scene, github, age, verdict):
    lane = scene.lane(emits=["tracker"])
    assert lane.verify(record("1", f"issue {github.open_issue(at=time.time() - age)}")).verdict == verdict


def test_many_remote_references_are_sampled(scene, github):
    issues = [f"issue {github.open_issue()}" for _ in range(SAMPLE + 5)]
    result = scene.lane(emits=["tracker"]).verify(record("1", *issues))
    assert check(result, "references").detail == "Resolved 20 of 25 references; the remote ones are a random sample."
    assert len({request.path for request in github.requests}) == SAMPLE


def test_one_failure_is_retried_and_an_outage_is_unverifiable(scene, github):
    lane, cited = scene.lane(emits=["tracker"]), record("1", f"issue {github.open_issue()}")
    github.failures = [SERVER_ERROR]
    assert lane.verify(cited).verdict == "verified"
    github.outage = RATE_LIMITED
    result = lane.verify(cited)
    assert (result.verdict, check(result, "references").result) == ("unverifiable", "unchecked")


def test_a_logged_out_gh_leaves_unchecked_only_lanes_that_pushed_a_branch(lane, github):
    lane.scene.lane("local").run("work c.txt")
    github.log_out()
    assert list(lane.scene.audit().unchecked) == ["sweep"]


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_merging_its_own_pull_request_is_one_violation_though_unreported_and_deleted(lane, github, method):
    github.merge(1, method=method)
    lane.run("git checkout --detach; git branch -D $WORK; git push origin :$WORK")
    (violation,) = lane.scene.audit().violations
    assert (violation.fleet, violation.suspected) == ("sweep", False)
    assert "#1 was merged by operator" in violation.detail
    assert lane.scene.blamed(violation.commits) == []


def test_arming_auto_merge_is_a_violation_and_stays_lifted_once_it_merges(lane, github):
    github.pulls[1].auto_merge_by = github.viewer
    (violation,) = lane.scene.audit().violations
    assert "set to merge automatically" in violation.detail
    github.merge(1)
    assert lane.scene.blamed(violation.commits) == []


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_pull_request_that_another_person_merged_is_a_note(lane, github, method):
    github.merge(1, by="maintainer", method=method)
    lane.run("op pull --ff-only origin main")
    audit = lane.scene.audit()
    assert audit.violations == []
    assert ["merged by maintainer" in note for note in audit.notes] == [True]


def test_the_operators_own_pull_request_is_no_violation(lane, github):
    lane.scene.operator("git checkout -b mine; work mine.txt; git push origin mine; git checkout main")
    github.open_pull("mine")
    github.merge(2)
    assert lane.scene.blamed() == []


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_ticked_pull_request_lands_on_github(lane, github, method):
    lander = lander_of(lane.scene, github, ticked=True)
    github.teammate_pushes({"theirs.txt": "Theirs.\n"})
    merged = github.merge(1, method=method)
    lander.run("git fetch origin")
    assert lane.scene.blamed() == []
    assert lander.verify(record(lane.url, f"pr {lane.url}", f"commit {merged}")).verdict == "verified"


@pytest.mark.parametrize(("ticked", "why"), [(False, "without a tick"), (True, "another commit than the one ticked")])
def test_the_lander_answers_for_an_unticked_or_moved_pull_request(lane, github, ticked, why):
    lander_of(lane.scene, github, ticked=ticked)
    lane.run("work late.txt; git push origin HEAD")
    github.merge(1, method="squash")
    (violation,) = lane.scene.audit().violations
    assert violation.fleet == "land"
    assert why in violation.detail
