"""The demo, as a newcomer goes through it: the recommended plan, and everything ticked."""

import os
from pathlib import Path

from tests.support.program import fleet_command
from tests.support.repos import git
from tests.support.runs import Driver, row, verdicts


def sample(*flags):
    Path(os.environ["HOME"], ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    return Path(fleet_command("demo", "--no-console", *flags).stdout.strip())


def test_the_demo_reaches_a_landed_branch():
    repo = sample()
    operator = Driver(repo)
    plan = operator.json("run", "--report-only")
    assert {"ci-trust", "depth:links"} <= {fork["id"] for fork in plan["forks"]}
    assert ["lint", "house-rules"] in [it["fleets"] for it in plan["contention"] if it["class"] == "region"]

    rounds = set()
    report = operator.start().finish(lambda gate: (rounds.add(gate["round"]), operator.approve(gate)))
    fleets = ["checks", "todos", "lint", "spelling", "bugs", "security", "house-rules", "land"]
    assert [verdicts(report)[fleet] for fleet in fleets] == ["verified"] * 8, operator.describe()
    assert len(rounds) <= 4
    assert [it["raised_by"] for it in report["filings"] if it["raised_by"][1:]] == [["bugs", "house-rules"]]
    assert "FIXME" in Path(row(report, "todos")["emissions"][0]["copy_path"]).read_text()
    stock = (repo / "pantry/stock.py").read_text()
    assert "name not in" in stock and "log.warning(" in stock
    assert "separate" in (repo / "README.md").read_text()
    assert git(repo, "status", "--porcelain") == ""
    operator("clean")
    tomorrow = operator.json("run", "--report-only")
    assert [lane["fleet"] for lane in tomorrow["lanes"]] == ["checks"], tomorrow["excluded"]
    assert len(git(repo, "worktree", "list").splitlines()) == 1


def test_the_fleet_of_unknown_depth_works_when_scheduled(tmp_path):
    operator = Driver(sample("--path", tmp_path / "a b"))
    report = operator.start("--fork=depth:links=schedule", run_flags=["--fleets=links"]).finish()
    assert verdicts(report)["links"] == "verified", operator.describe()
    assert [it["title"] for it in report["filings"]] == ["Broken link to docs/recipes.md"]


def test_a_folder_that_holds_something_is_refused(repo):
    assert "not an empty folder" in fleet_command("demo", "--no-console", "--path", repo, code=2).stderr
