"""Publishing a branch, and landing its pull request."""

import pytest

from engine.errors import UserError
from engine.fleets.lander.lane import probe
from engine.fleets.publish import publish
from engine.plan.model import Regeneration
from tests.support.landing import assignment, branch, land, statuses
from tests.support.repos import commit, git, write

pytestmark = pytest.mark.agents


def published(repo, name, files, **more):
    work = branch(repo, name, files, **more)
    return work.model_copy(update={"pr": publish(str(repo), name, "main", work.summary, "Why.")})


def merges(github):
    return [request.body for request in github.requests if request.method == "PUT"]


def test_publishing_pushes_one_branch_and_opens_one_pull_request(repo, github, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    work = branch(repo, "fix/a=#1", {"a": "x"})
    git(repo, "tag", "-am", "Private", "private", work.ref)
    git(repo, "config", "push.followTags", "true")
    urls = [publish(str(repo), work.ref, "main", "--Fix\n$(it) " + "x" * 300, "@/x hunter2hunter2") for _ in "12"]
    (pull,) = github.pulls.values()
    assert urls == [f"{github.url}/pull/1"] * 2
    assert (pull.head, pull.base, pull.title[:12], pull.body) == (work.ref, "main", "--Fix $(it) ", "@/x $API_TOKEN")
    assert github.tip(work.ref) == work.commit and git(github.bare, "tag") == ""


def unpushed_base(repo, github):
    commit(repo, {"private": "x"})


def logged_out(repo, github):
    github.log_out()


def pre_push_hook(repo, github):
    write(repo, {".git/hooks/pre-push": "#!/bin/sh\necho not today >&2; exit 1\n"})


def no_github(repo, github):
    git(repo, "remote", "set-url", "origin", github.bare)


@pytest.mark.parametrize(
    ("obstacle", "said"),
    [(unpushed_base, "1 unpushed commit"), (logged_out, "log"), (pre_push_hook, "not today"), (no_github, "has none")],
)
def test_nothing_is_pushed_when_it_should_not_be(repo, github, obstacle, said):
    obstacle(repo, github)
    with pytest.raises(UserError, match=said):
        published(repo, "a", {"a": "x"})
    assert github.tip("a") is None


def test_a_pull_request_lands_on_github_at_the_ticked_commit(repo, github):
    start, a = github.tip(), published(repo, "a", {"a": "x"}, regenerate=[Regeneration(path="index", command="false")])
    unticked = published(repo, "b", {"b": "x"})
    github.teammate_pushes({"theirs": "x"})
    (record,) = land(repo, a, unticked, tick=["a"], check="test -e a -a -e theirs")
    assert merges(github) == [{"sha": a.commit, "merge_method": "merge"}]
    assert [(proof.kind, proof.ref) for proof in record.evidence] == [("pr", a.pr), ("commit", github.tip())]
    assert "passed" in record.summary and record.next_steps == ["Pull main.", "Regenerate index on main."]
    assert git(repo, "rev-parse", "main", "origin/main").split() == [start, github.tip()]


def test_a_squash_only_repository_lands_a_stack(repo, github):
    github.merge_methods = {"squash"}
    a = published(repo, "a", {"a": "x"})
    b = published(repo, "b", {"b": "x"}, start="a", stands_on=["a"])
    assert a.pr in land(repo, a, b, tick=["b"])[0].blocker
    assert statuses(land(repo, a, b)) == ["done", "done"]
    assert git(github.bare, "ls-tree", "--name-only", "main").split() == ["README.md", "a", "b"]


def test_a_pull_request_pushed_to_after_the_tick_does_not_land(repo, github):
    a = published(repo, "a", {"a": "x"})
    (record,) = land(repo, a, at_the_gate=lambda: github.teammate_pushes({"unseen": "x"}, "a"))
    assert "its head is now" in record.blocker and github.pulls[1].state == "OPEN"


def test_github_itself_holds_the_merge_to_the_ticked_commit(repo, github):
    a, later = published(repo, "a", {"a": "x"}), branch(repo, "later", {"unseen": "x"}, start="a")
    git(repo, "push", "-q", "origin", "later")
    github.before_merge = lambda: git(github.bare, "branch", "-f", "a", later.commit)
    assert "Head branch was modified" in land(repo, a)[0].blocker and github.pulls[1].state == "OPEN"


def test_a_merge_whose_reply_is_lost_is_still_known(repo, github):
    a = published(repo, "a", {"a": "x"})
    github.before_merge = lambda: github.merge(1) and (502, "Bad gateway", {})
    assert land(repo, a)[0].evidence[1].ref == github.tip()


def test_a_merge_that_github_says_raced_with_another_is_tried_again(repo, github):
    replies = [None, (405, {"message": "Base branch was modified. Review and try the merge again."}, {})]
    github.before_merge = replies.pop
    assert statuses(land(repo, published(repo, "a", {"a": "x"}))) == ["done"] and len(merges(github)) == 2


def test_a_merge_that_github_does_not_confirm_is_not_called_done(repo, github):
    github.before_merge = lambda: (502, "Bad gateway", {})
    assert "did not confirm" in land(repo, published(repo, "a", {"a": "x"}))[0].blocker


def test_a_protected_base_is_left_alone(repo, github):
    a = published(repo, "a", {"a": "x"})
    github.protection = "At least 1 approving review is required."
    assert "approving review" in land(repo, a)[0].blocker
    assert len(merges(github)) == 1


@pytest.mark.parametrize(("change", "said"), [({"base": "release"}, "targets release"), ({"draft": True}, "draft")])
def test_a_pull_request_that_would_not_reach_the_base_is_not_merged(repo, github, change, said):
    a = published(repo, "a", {"a": "x"})
    vars(github.pulls[1]).update(change)
    assert said in land(repo, a)[0].blocker and not merges(github)


def test_a_conflict_or_a_red_check_never_reaches_github(repo, github):
    a, b = published(repo, "a", {"README.md": "a"}), published(repo, "b", {"b": "x"})
    github.teammate_pushes({"README.md": "theirs"})
    assert statuses(land(repo, a, b, check="test ! -e b")) == ["blocked", "blocked"] and not merges(github)


def test_only_open_pull_requests_of_this_repository_are_on_offer(repo, github):
    order = [published(repo, name, {name: "x"}) for name in ("merged", "closed", "open")]
    github.merge(1)
    github.pulls[2].state = "CLOSED"
    github.others.add("acme/gadgets")
    order.append(order[2].model_copy(update={"pr": "https://github.com/acme/gadgets/pull/3"}))
    assert [item["id"] for item in probe(assignment(repo, order))["items"]] == [order[2].pr]
    github.log_out()
    found = probe(assignment(repo, order))
    assert found["depth"] == 0 and "not logged in" in found["unavailable"][0]
