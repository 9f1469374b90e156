"""Recipes as lanes of real runs."""

import shutil

from tests.support.program import wait_until
from tests.support.recipes import FIND_BAD, MEND, edit
from tests.support.repos import commit, git, write
from tests.support.runs import configure, release, row, verdicts

WORDS = {"stage": "sweep", "queue": FIND_BAD, "fix": MEND}
LOOKS = {"stage": "sweep", "queue": FIND_BAD.replace("bad", "ugly"), "fix": edit("s/ugly/nice/")}


def excluded(operator):
    return {it["fleet"]: it["detail"] for it in operator.json("run", "--report-only")["excluded"]}


def test_the_second_day(repo):
    commit(repo, {"a.txt": "bad\n", "b.txt": "bad for good\n"})
    only_a = WORDS | {"fix": edit("s/bad$/good/")}
    operator = configure(repo, {"words": only_a, "notes": {"stage": "sweep", "queue": FIND_BAD}})
    first = operator.start().finish()
    [waiting] = [it["ref"] for it in first["merge_order"]]
    assert all(it["new"] for it in first["filings"])

    commit(repo, {"b.txt": "moved\n\nbad for good\n"})
    assert excluded(operator) == {
        "words": "1 finding fixed on branches that wait to land, 1 finding filed by earlier runs",
        "notes": "2 findings filed by earlier runs",
    }

    operator("dismiss", next(it["id"] for it in first["filings"] if it["path"] == "b.txt"))
    commit(repo, {"a.txt": "conflicting\nbad\n", "c.txt": "bad and new\n"})
    second = operator.start().finish()
    [fresh] = [it["ref"] for it in second["merge_order"]]
    assert fresh != waiting
    assert git(repo, "show", f"{fresh}:a.txt") == "conflicting\ngood"
    assert {it["path"]: it["new"] for it in second["filings"]} == {"a.txt": False, "c.txt": True}


def test_hand_over_with_husky_and_a_formatter_hook(repo):
    formatter = "#!/bin/sh\ngrep -q tidy a.txt && exit 0\necho tidy >>a.txt\nexit 1\n"
    write(repo, {".husky/_/.gitignore": "*\n", ".husky/_/pre-commit": formatter})
    commit(repo, {"a.txt": "bad\nugly\n"})
    operator = configure(repo, {"words": WORDS, "looks": LOOKS})
    git(repo, "config", "core.hooksPath", ".husky/_")
    report = operator.start().finish()
    assert verdicts(report) == {"words": "verified", "looks": "verified"}, operator.describe()
    low, top = report["merge_order"]
    assert top["stands_on"] == [low["ref"]]
    assert git(repo, "show", f"{top['ref']}:a.txt") == "good\nnice\ntidy"


def test_a_parked_lane_starts_from_the_work_that_passed_it(repo):
    commit(repo, {"a.txt": "bad\nugly\n"})
    operator = configure(repo, {"words": WORDS, "looks": LOOKS}).start()
    parked = operator.gate("words")
    operator("gate", "park", parked["id"])
    later = operator.gate("looks")
    operator.approve(parked)
    operator.approve(later)
    report = operator.finish()
    assert verdicts(report) == {"words": "verified", "looks": "verified"}, operator.describe()
    assert git(repo, "show", f"{report['merge_order'][-1]['ref']}:a.txt") == "good\nnice"


def test_only_what_was_ticked_is_done_and_the_rest_is_left_over(repo):
    commit(repo, {f"{top}/{n}.txt": "bad\n" for top in "abcd" for n in range(13)})
    operator = configure(repo, {"words": WORDS | {"batch": 3}}, repo={"check": "! grep -q good b/0.txt"})
    report = operator.start().finish(lambda gate: operator("gate", "answer", gate["id"], "--item=a", "--item=b"))
    lane = row(report, "words")
    assert lane["verdict"] == "verified", operator.describe()
    assert {it["item"]: it["status"] for it in lane["records"]} == {"a": "done", "b": "failed", "left-over": "parked"}
    assert len(report["filings"]) == 13
    assert git(repo, "branch", "--format=%(refname:short)", "--no-merged") == report["merge_order"][0]["ref"]
    operator("clean")
    assert len(git(repo, "worktree", "list").splitlines()) == 1


def test_a_replaced_member_asks_again_only_if_there_was_no_answer(repo):
    commit(repo, {"a.txt": "bad\n"})
    hold = 'touch "$FLEET_COMMAND_ROOT/../began"; until [ -e "$FLEET_COMMAND_HOME/released-fix" ]; do sleep 0.05; done'
    operator = configure(repo, {"words": WORDS | {"fix": f"{hold}; {MEND}"}}).start()
    unanswered = operator.gate("words")["id"]
    operator("replace", "words")
    operator.approve(wait_until(lambda: (gate := operator.gate("words"))["id"] != unanswered and gate))
    began = repo.parent / "began"
    wait_until(began.exists, operator.describe)
    began.unlink()
    operator("replace", "words")
    wait_until(began.exists, operator.describe)
    release("fix")
    report = operator.finish(lambda gate: operator("gate", "park", gate["id"]))
    assert verdicts(report) == {"words": "verified"}, operator.describe()
    assert len(report["merge_order"]) == 1


def test_a_crashed_queue_is_a_failed_probe_and_a_missing_agent_a_missing_fleet(repo):
    crashing = {"stage": "sweep", "queue": "echo boom >&2; exit 2"}
    agent = {"stage": "sweep", "queue": FIND_BAD, "prompt": "Mend it."}
    operator = configure(repo, {"crashing": crashing, "agent": agent, "words": WORDS})
    for program in ("git", "sed", "sh", "tmux"):
        (repo.parent / program).symlink_to(shutil.which(program))
    (repo.parent / "codex").symlink_to(shutil.which("true"))
    plan = operator.json("run", "--report-only", env={"PATH": str(repo.parent)})
    assert plan["excluded"][1]["detail"].endswith('set backend = "codex" under [agent].')
    assert [it["reason"] for it in plan["excluded"]] == ["probe-failed", "missing", "empty"]
    assert "boom" in plan["excluded"][0]["detail"]
