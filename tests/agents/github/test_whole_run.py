"""A recipe's pull requests, from the CI probe to the base, through the installed program."""

import pytest

from tests.support.repos import commit, git
from tests.support.runs import configure, row, verdicts

pytestmark = pytest.mark.agents

QUEUE = r"""git grep -l teh -- '*.txt' | sed 's/.*/{"title": "teh", "path": "&", "line": 1}/'"""


def recipe(path):
    return {"queue": QUEUE.replace("*.txt", path), "fix": "sed -i s/teh/the/", "publish": "pr"}


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_published_work_is_verified_and_lands_at_the_ticked_commit_only(repo, github, method):
    commit(repo, {"one.txt": "teh one\n", "two.txt": "teh two\n"})
    operator = configure(repo, {"checks": {}, "one": recipe("one.txt"), "two": recipe("two.txt"), "land": {}})
    git(repo, "push", "-q", "origin", "main")
    github.merge_methods = {method}
    run = github.add_run("CI", "failure")

    def answer(gate):
        if gate["fleet"] == "land":
            assert {item["id"] for item in gate["items"]} == {f"{github.url}/pull/{number}" for number in (1, 2)}
            (second,) = (pull for pull in github.pulls.values() if "two" in pull.head)
            github.teammate_pushes({"unseen": "x"}, second.head)
        operator.approve(gate)

    report = operator.start().finish(answer)
    assert verdicts(report) == dict.fromkeys(("checks", "one", "two", "land"), "verified"), report["lanes"]
    assert [filing["title"] for filing in report["filings"]] == ["CI is red on main: test"]
    assert row(report, "checks")["records"][0]["evidence"][0]["ref"] == run
    assert sorted(record["status"] for record in row(report, "land")["records"]) == ["blocked", "done"]
    assert git(github.bare, "show", "main:one.txt", "main:two.txt") == "the one\nteh two"
    assert report["violations"] == [] and git(repo, "rev-parse", "main") == report["base"]


def test_a_logged_out_gh_leaves_the_ci_signal_unknown(repo, github):
    github.log_out()
    plan = configure(repo, {"checks": {}}).json("run", "--report-only")
    assert [(lane["fleet"], lane["depth"]) for lane in plan["lanes"]] == [("checks", None)]
