"""The bundled `checks` and `land` fleets in a real run."""

from pathlib import Path

import psutil

from engine.lane.worktrees import THROWAWAY
from tests.support.program import wait_until
from tests.support.repos import commit, git, write
from tests.support.runs import configure, row, shell_fleet, verdicts


def branches(*recipes):
    """A fleet that makes one branch for each (name, start, shell commands)."""
    steps = [
        f"git switch -qc {name} {start}; {commands}; git add -A; git commit -qm 'Do it'; record {name}"
        for name, start, commands in recipes
    ]
    return shell_fleet("\n".join(["begin; fc lane admit; BASE=$(git rev-parse HEAD)", *steps, "fc lane done"]))


def outcomes(report):
    return {record["item"]: record["blocker"] or record["status"] for record in row(report, "land")["records"]}


def test_the_ticked_commits_land_and_nothing_of_the_operators_is_lost(repo):
    commit(repo, {"edited": "Old.\n"})
    fleet = branches(
        ("first", "$BASE", "echo 1 > first"),
        ("odd=name", "first", "echo 2 > second"),
        ("unticked", "$BASE", "echo 3 > unticked"),
        ("stacked", "unticked", "echo 4 > stacked"),
        ("breaks", "$BASE", "echo 5 > broken"),
        ("overwrites-an-edit", "$BASE", "echo Theirs. > edited"),
        ("overwrites-ignored", "$BASE", "echo Theirs. > local.cfg; git add -f local.cfg"),
        ("moves", "$BASE", "echo 6 > shown"),
    )
    operator = configure(repo, {"sweep": fleet, "land": {}}, repo={"check": "test ! -e broken"})
    write(repo, {"edited": "Mine.\n", "local.cfg": "Mine.\n", ".git/info/exclude": "local.cfg\n"})
    write(repo, {".husky/commit-msg": '#!/bin/sh\necho "Hooked: yes" >> "$1"\n', ".husky/.gitignore": "*\n"})
    git(repo, "config", "core.hooksPath", ".husky")
    git(repo, "config", "merge.autoStash", "true")
    git(repo, "config", "branch.main.mergeOptions", "--squash")
    gate = operator.start().gate("land")
    items = [item["id"] for item in gate["items"]]
    assert items[:4] == ["first", git(repo, "rev-parse", "odd=name"), "unticked", "stacked"]
    git(repo, "update-ref", "refs/heads/moves", git(repo, "rev-parse", "unticked"))
    operator("gate", "answer", gate["id"], *(f"--item={item}" for item in items if item != "unticked"))
    report = operator.finish()

    assert (verdicts(report), report["violations"]) == ({"sweep": "verified", "land": "verified"}, [])
    said = outcomes(report)
    assert [item for item in items if said.get(item) == "done"] == [*items[:2], "moves"]
    assert "stands on unticked" in said["stacked"] and "red" in said["breaks"]
    assert "edited" in said["overwrites-an-edit"] and "local.cfg" in said["overwrites-ignored"]
    assert git(repo, "diff", "--name-only", report["base"], "main").split() == ["first", "second", "shown"]
    assert [(repo / name).read_text() for name in ("edited", "local.cfg")] == ["Mine.\n"] * 2
    assert (git(repo, "status", "--porcelain"), git(repo, "stash", "list")) == ("M edited", "")
    assert git(repo, "log", "-1", "--format=%B").endswith("Hooked: yes")


def test_work_left_unticked_lands_in_a_later_run_with_its_regeneration(repo):
    index = "ls docs > index"
    fleet = branches(*((name, "$BASE", f"mkdir -p docs; touch docs/{name}; {index}") for name in "ab"))
    operator = configure(repo, {"docs": fleet | {"generates": {"index": index}}, "land": {}})
    start = git(repo, "rev-parse", "main")
    operator("gate", "answer", operator.start().gate("land")["id"], "--no-items")
    assert verdicts(operator.finish()) == {"docs": "verified", "land": "quiet"}
    assert git(repo, "rev-parse", "main") == start

    git(repo, "switch", "-qc", "feature")
    write(repo, {"fleet-command.toml": '[repo]\nbase = "main"\n' + (repo / "fleet-command.toml").read_text()})
    report = operator.start(run_flags=["--fleets=land"]).finish()
    assert (verdicts(report)["land"], report["violations"], report["merge_order"]) == ("verified", [], [])
    assert git(repo, "show", "main:index") == "a\nb" and git(repo, "rev-parse", "HEAD") == start


def test_a_red_check_is_filed_and_blocks_no_landing(repo, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    commit(repo, {"check": "#!/bin/sh\ntest -e built && echo FAILED test_cart.py::test_tax - $API_TOKEN\nexit 1\n"})
    fleets = {"checks": {}, "sweep": branches(("a", "$BASE", "touch a")), "land": {}}
    operator = configure(repo, fleets, repo={"check": "./check", "setup": "touch built"})
    write(repo, {".git/info/exclude": "built\n"})
    report = operator.start().finish()
    assert verdicts(report) == dict.fromkeys(fleets, "verified") and row(report, "land")["degraded"]
    assert [filing["title"] for filing in report["filings"]] == ["`./check` is red on main: test_cart.py::test_tax"]
    assert "already red" in row(report, "land")["records"][0]["summary"] and (repo / "a").exists()
    assert "hunter2" not in str(report)


def test_stopping_during_the_check_lands_nothing_and_leaves_nothing_running(repo, tmp_path):
    pid = tmp_path / "pid"
    fleets = {"sweep": branches(("a", "$BASE", "touch a")), "land": {}}
    operator = configure(repo, fleets, repo={"check": f"echo $$ > {pid}; exec sleep 600"})
    operator.approve(operator.start().gate("land"))
    check = psutil.Process(int(wait_until(lambda: pid.exists() and pid.read_text(), "the check to start")))
    operator("stop", "--now")
    report = operator.finish()
    wait_until(lambda: not check.is_running(), "the check to end")
    assert git(repo, "rev-parse", "main") == report["base"] and [it["ref"] for it in report["merge_order"]] == ["a"]
    half_removed = Path(operator.lane("land")["workspace"], f"{THROWAWAY}0")
    git(repo, "worktree", "add", "-q", "--detach", half_removed)
    (half_removed / "README.md").unlink()
    operator("clean")
    assert len(git(repo, "worktree", "list").splitlines()) == 1
