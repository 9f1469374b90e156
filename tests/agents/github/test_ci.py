import pytest

from engine.fleets.checks import probe
from tests.support.github_api import RATE_LIMITED
from tests.support.landing import assignment

pytestmark = pytest.mark.agents


@pytest.fixture
def read(repo, monkeypatch):
    monkeypatch.chdir(repo)
    return lambda **settings: probe(assignment(repo, **settings))


def titles(found):
    assert found["depth"] == len(found["items"])
    return [item["title"] for item in found["items"]]


def test_depth_counts_distinct_red_or_flaky_checks(github, read):
    for sha in "abc":
        github.add_run("Tests", "failure", sha=sha * 40, failed_jobs=["linux", "macos"])
    github.add_run("Tests", "cancelled")
    github.add_run("Tests", None)
    github.add_run("Retried", "failure", "success")
    github.add_run("Nightly", "timed_out", event="schedule")
    github.add_run("Nightly", "success", event="schedule")
    github.check_runs += [
        {"name": "linux", "conclusion": "failure", "app": {"slug": "github-actions"}},
        {"name": "Buildkite", "conclusion": "failure", "app": {"slug": "buildkite"}},
    ]
    github.statuses += [{"context": f"green-{n}", "state": "success"} for n in range(100)]
    github.statuses += [{"context": "jenkins", "state": "error"}, {"context": "slow", "state": "pending"}]
    assert titles(read()) == [
        "Tests is red on main: linux, macos",
        "Retried is flaky on main",
        "Nightly is flaky on main",
        "Buildkite is red on main",
        "jenkins is red on main",
    ]


def test_what_says_nothing_about_the_base_now_is_left_out(github, read):
    github.add_run("Tests", "failure", sha="a" * 40)
    github.add_run("Tests", "cancelled", "success")
    github.add_run("Tests", "failure", event="pull_request")
    github.add_run("Tests", "failure", branch="feature", sha="b" * 40)
    github.add_run("Retired", "failure")
    github.workflows["Retired"] = "disabled_manually"
    assert read(check="exit 1") == {"depth": 0, "items": [], "unavailable": [], "note": "1 check on GitHub passed"}


def test_with_no_runs_on_github_the_projects_check_is_run(github, read):
    assert titles(read(check="exit 1")) == ["`exit 1` is red on main"]
    assert "missing" in read()


def test_github_unread_is_unavailable_and_not_empty(github, read):
    github.outage = RATE_LIMITED
    assert "rate limit" in read()["unavailable"][0]
    github.log_out()
    for found in (read(), read(check="true")):
        assert "missing" not in found and "gh auth login" in found["unavailable"][0]
    assert titles(read(check="false")) == ["`false` is red on main"]
