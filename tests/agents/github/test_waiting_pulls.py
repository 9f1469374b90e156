import pytest

from engine.config.model import Config
from engine.hosts.git.repository import Repository
from engine.lane.documents import Mergeable
from engine.report.history import remember_lane
from engine.report.merge_order import merge_order
from engine.verify.model import LaneResult
from tests.support.github_api import RATE_LIMITED
from tests.support.repos import commit, git

pytestmark = pytest.mark.agents


def test_only_open_pull_requests_at_their_verified_commit_wait_to_land(store, repo, github):
    repository, refs = Repository.containing(str(repo)), []
    for name in ("open", "closed", "merged", "moved"):
        git(repo, "switch", "-qc", name, "main")
        tip = commit(repo, {name: name})
        git(repo, "push", "-q", "origin", name)
        refs.append(Mergeable(fleet="lint", ref=name, commit=tip, pr=github.open_pull(name), paths=[name]))
    result = LaneResult(fleet="lint", verdict="verified", reason="", mergeable=refs)
    remember_lane(store, repository.common_dir, 1, 2, result, "main")
    github.pulls[2].state = "CLOSED"
    github.merge(3, by="sam")
    git(repo, "switch", "-q", "--detach")
    git(repo, "push", "-q", "origin", commit(repo, {"more": "x"}) + ":refs/heads/moved")

    order = merge_order(store, repository, "main", Config())
    assert [ref.ref for ref in order.refs] == ["open"]
    assert "moved has moved" in order.notes[0]

    github.outage = RATE_LIMITED
    order = merge_order(store, repository, "main", Config())
    assert not {"closed", "merged"} & {ref.ref for ref in order.refs}
    assert "taken to be still open" in order.notes[0]
