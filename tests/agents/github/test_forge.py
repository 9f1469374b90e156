import os
import time

import pytest

from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import ForgeUnavailable, forge_of
from tests.support.github import gh_config, stand_in
from tests.support.github_api import RATE_LIMITED
from tests.support.repos import commit, git

pytestmark = pytest.mark.agents


def forge_at(repo):
    return forge_of(Repository.containing(str(repo)), "main")


def push_branch(repo, name="fix"):
    git(repo, "switch", "-qc", name, "main")
    tip = commit(repo, {f"{name}.txt": "x\n"})
    git(repo, "push", "-q", "origin", name)
    git(repo, "switch", "-q", "main")
    return tip


def test_a_pull_request_is_read_by_number_or_link(repo, github):
    tip = push_branch(repo)
    url = github.open_pull("fix", title="Naïve “fix”\u2028", auto_merge_by="sam")
    forge = forge_at(repo)
    pull = forge.pull("#1")
    assert (pull.url, pull.state, pull.head_ref, pull.head_commit, pull.base_ref) == (url, "open", "fix", tip, "main")
    assert (pull.author, pull.merged, pull.auto_merge, pull.auto_merge_by) == ("operator", False, True, "sam")
    assert pull.title == "Naïve “fix”\u2028" and abs(pull.created_at - time.time()) < 300
    for ref in ("1", f"{url}/files#diff", "acme/widgets#1", url.replace("acme", "ACME")):
        assert (forge.pull(ref).number, forge.pull(ref).ours) == (1, True)
    github.pulls[1].auto_merge_by = None
    merge = github.merge(1, by="sam")
    pull = forge.pull(url)
    assert (pull.state, pull.merged, pull.merged_by, pull.merge_commit) == ("merged", True, "sam", merge)
    assert (pull.auto_merge, pull.auto_merge_by) == (False, None)


def test_issues_runs_and_the_viewer_are_read(repo, github):
    issue, run = github.open_issue(at=1_700_000_000), github.add_run("CI", "failure")
    forge = forge_at(repo)
    assert (forge.issue(issue).updated_at, forge.issue("#1").url) == (1_700_000_000, issue)
    assert (forge.ci_run(f"{run}/job/7").conclusion, forge.ci_run("9000").head_commit) == ("failure", github.tip())
    assert forge.viewer() == "operator"


def test_what_github_says_is_absent_is_none(repo, github):
    forge = forge_at(repo)
    assert [forge.pull("7"), forge.pull("9" * 12), forge.issue("7"), forge.ci_run("7")] == [None] * 4


def test_a_link_to_another_repository_is_not_ours(repo, github):
    push_branch(repo)
    github.open_pull("fix")
    github.others.add("acme/gadgets")
    assert forge_at(repo).pull("https://github.com/acme/gadgets/pull/1").ours is False


def test_a_repository_that_the_login_cannot_see_is_not_said_to_lack_anything(repo, github):
    forge = forge_at(repo)
    for read in (forge.pull, forge.issue):
        with pytest.raises(ForgeUnavailable, match="cannot see acme/private"):
            read("acme/private#1")


def test_pulls_since_pages_only_as_far_as_it_must(repo, github):
    tip = push_branch(repo)
    for age in range(250):
        github.open_pull("fix", updated_at=1_700_000_000 - age, final_commit=tip)
    pulls = forge_at(repo).pulls_since(1_700_000_000 - 149 + 0.5)
    assert [pull.number for pull in pulls] == list(range(1, 151))
    assert len(github.requests) == 2


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (RATE_LIMITED, "(?s)rate limit.*resets at"),
        ((429, {"message": "Slow down"}, {"Retry-After": "600"}), "rate limit"),
        ((200, {"errors": [{"type": "RATE_LIMITED", "message": "Exceeded"}]}, {}), "rate limit"),
        ((401, {"message": "Bad credentials"}, {}), "gh auth login"),
        ((403, {"message": "Resource protected by organization SAML enforcement."}, {}), "SAML"),
        ((502, "<html>Bad gateway</html>", {"Content-Type": "text/html"}), "HTTP 502"),
        ((200, "<html>Sign in to the proxy</html>", {"Content-Type": "text/html"}), "could not be read"),
    ],
)
def test_no_answer_is_never_an_absence(repo, github, reply, said):
    github.outage = reply
    forge = forge_at(repo)
    for read in (forge.pull, forge.issue):
        with pytest.raises(ForgeUnavailable, match=said):
            read("1")


def test_a_short_rate_limit_is_waited_out(repo, github):
    github.failures.append((403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": "0"}))
    assert forge_at(repo).viewer() == "operator"


def test_a_logged_out_gh_is_unavailable(repo, github):
    github.log_out()
    with pytest.raises(ForgeUnavailable, match=r"not logged in to github\.com"):
        forge_at(repo).pull("1")


def test_being_offline_is_unavailable(repo, github):
    os.unlink((gh_config() / "config.yml").read_text().split()[-1])
    with pytest.raises(ForgeUnavailable, match=r"could not reach github\.com"):
        forge_at(repo).issue("1")


def test_the_users_terminal_settings_do_not_garble_replies(repo, github, monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("GH_REPO", "acme/gadgets")
    assert forge_at(repo).issue(github.open_issue()).number == 1


def test_an_enterprise_host_is_asked_at_its_own_api(repo, monkeypatch):
    with stand_in(repo, monkeypatch, host="code.acme.test") as github:
        push_branch(repo)
        url = github.open_pull("fix")
        assert (forge_at(repo).pull(url).url, forge_at(repo).issue("1").number) == (url, 1)
        assert [(request.host, request.path) for request in github.requests] == [
            ("code.acme.test", "/api/graphql"),
            ("code.acme.test", "/api/v3/repos/acme/widgets/issues/1"),
        ]


def test_no_request_goes_to_a_host_that_gh_is_not_set_up_for(repo, github, monkeypatch):
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "dummy-enterprise-token")
    with pytest.raises(ForgeUnavailable, match=r"not logged in to other\.test"):
        forge_at(repo).pull("https://other.test/acme/widgets/pull/1")
    git(repo, "remote", "set-url", "origin", "https://gitlab.acme.test/acme/widgets.git")
    assert forge_at(repo) is None
    git(repo, "remote", "set-url", "origin", "https://github.acme.test/acme/widgets.git")
    with pytest.raises(ForgeUnavailable, match=r"not logged in to github\.acme\.test"):
        forge_at(repo).viewer()
    assert github.requests == []
