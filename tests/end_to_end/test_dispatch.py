"""Runs of shell fleets through the installed program."""

import json
import tomllib
from pathlib import Path

from engine.store.home import state_home
from tests.support.program import wait_until
from tests.support.repos import git
from tests.support.runs import HONEST, UNGATED, configure, query, release, row, shell_fleet, verdicts

AWKWARD = "  [red]Ship it?[/] $(touch pwned) | 'a' \"b\"\r\n\n\x1b[31m漢字 ✔️\t-x\n"


def test_a_run_goes_from_probes_to_a_report(repo):
    (repo / "question").write_bytes(AWKWARD.encode())
    asks = """
        begin; printf %s "$ASSIGNMENT" >"$FLEET_COMMAND_HOME/assignment"
        fc lane gate --file question --option go --option=-stop --item 'a=First = best' --item b >../answer
        echo "$CONCURRENCY" >>../answer; work a; record a; fc lane done
    """
    notify = ["sh", "-c", 'echo "$FLEET_COMMAND_NOTICE" >>"$FLEET_COMMAND_HOME/notices"']
    fleets = {
        "asks": shell_fleet(asks, depth=5),
        "slow": shell_fleet(f"hold slow; {HONEST}"),
        "idle": shell_fleet(depth=0),
    }
    fleet = configure(repo, fleets, notify=notify)
    head = git(repo, "rev-parse", "HEAD")

    fleet.start()
    (early,) = fleet.until(lambda status: status["gates"])
    assert early["round"] is None
    assert "round has not opened" in fleet("gate", "answer", early["id"], "--option", "go", code=1).stderr
    release("slow")
    fleet.gate("slow")
    gate, other = fleet.json("gate", "list")
    assert (gate["round"], other["round"], gate["text"], gate["options"]) == (1, 1, AWKWARD, ["go", "-stop"])
    assert [(item["id"], item["label"]) for item in gate["items"]] == [("a", "First = best"), ("b", "b")]
    assert "␛[31m漢字" in fleet("gate", "list").stdout
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "[31m\\u6f22" in fleet("gate", "list", env=ascii_only).stdout
    assert "Did you mean 'go'?" in fleet("gate", "answer", gate["id"], "--option", "goo", code=2).stderr
    assert "no default" in fleet("gate", "answer", gate["id"], code=2).stderr
    status = fleet.json("status")
    assert (status["phase"], status["wave"]) == ("dispatch", 2)
    assert [(lane["state"], lane["slots"]) for lane in status["lanes"]] == [("at-gate", 0)] * 2
    fleet("gate", "answer", gate["id"], "--option", "go", "--item", "a", "--text", "$(careful)")
    report = fleet.finish()

    assert (report["outcome"], verdicts(report)) == ("complete", {"asks": "verified", "slow": "verified"})
    assert [(it["fleet"], it["reason"]) for it in report["excluded"]] == [("idle", "empty")]
    assert [it["fleet"] for it in report["merge_order"]] == ["asks", "slow"]
    answer, concurrency = Path(row(report, "asks")["worktree"], "../answer").read_text().splitlines()
    expected = {"gate": gate["id"], "option": "go", "items": ["a"], "text": "$(careful)", "concurrency": 2}
    assert expected.items() <= json.loads(answer).items()
    assert concurrency == "2"
    assignment = json.loads(json.loads(Path(state_home(), "assignment").read_text())[0]["text"])
    assert {"run": 1, "fleet": "asks", "base": head, "concurrency": 2, "earlier": []}.items() <= assignment.items()
    assert "Round 1 is open: 2 gates" in Path(state_home(), "notices").read_text()
    (saved,) = Path(state_home()).glob("runs/*/plan.toml")
    assert tomllib.loads(saved.read_text())["base"] == head
    assert (git(repo, "rev-parse", "HEAD"), git(repo, "status", "--porcelain", "--ignored")) == (head, "")
    assert "verified" in fleet("report", "--markdown").stdout
    assert [(it["run"], it["outcome"]) for it in fleet.json("runs")] == [(1, "complete")]


def test_work_never_exceeds_the_pool_or_an_allocation(repo):
    busy = """
        begin
        for n in 1 2 3 4; do
            fc lane slot -- "$FLEET_COMMAND" lane slot -- sh -c '
                echo "+$FLEET_COMMAND_LANE" >>"$FLEET_COMMAND_HOME/trace"
                until [ -e "$FLEET_COMMAND_HOME/released-all" ]; do sleep 0.05; done
                echo "-$FLEET_COMMAND_LANE" >>"$FLEET_COMMAND_HOME/trace"' &
        done
        wait; fc lane slot -- sh -c 'exit 7' || [ $? = 7 ]
        work a; record a; fc lane done
    """
    fleet = configure(repo, {name: shell_fleet(busy, depth=4) for name in "ab"}).start()
    trace = Path(state_home(), "trace")
    wait_until(lambda: query("SELECT count(*) FROM events WHERE kind = 'SlotAsked' AND handled") == [(8,)])
    wait_until(lambda: trace.exists() and len(trace.read_text().split()) >= 3)
    release("all")
    report = fleet.finish()
    assert (verdicts(report), report["budget"]["peak_slots"]) == ({"a": "verified", "b": "verified"}, 3)

    running, peaks = [], []
    for sign, name in trace.read_text().split():
        running.append(name) if sign == "+" else running.remove(name)
        peaks.append((len(running), running.count(name)))
    assert (len(peaks), max(total for total, _ in peaks), max(own for _, own in peaks)) == (16, 3, 2)


def test_a_parked_lane_is_answered_later_and_told_what_happened_meanwhile(repo):
    parks = """
        begin; echo 'Which way?' | fc lane park --file - --option left >../answer
        work a; record a; fc lane done
    """
    fleets = {
        "first": shell_fleet(parks, paths=["src"]),
        "second": shell_fleet(f"hold second; {UNGATED}", paths=["src/a.py"]),
        "never": shell_fleet(),
    }
    fleet = configure(repo, fleets).start()
    fleet("gate", "park", fleet.gate("never")["id"])
    fleet.until_lane("second", state="starting")
    fleet.approve(fleet.gate("first"))
    assert fleet.lane("first")["state"] == "waiting"
    release("second")
    report = fleet.finish()

    assert verdicts(report) == {"first": "verified", "never": "parked", "second": "verified"}
    assert (report["outcome"], row(report, "never")["parked_forks"]) == ("partial", ["Go on?"])
    fresh = json.loads(Path(row(report, "first")["worktree"], "../answer").read_text())["assignment"]
    earlier = {lane["fleet"]: lane for lane in fresh["earlier"]}
    assert (earlier["second"]["paths"], earlier["never"]["verdict"]) == (["second-a.txt"], "parked")
    assert git(repo, "log", "-1", "--format=%s", earlier["second"]["refs"][0]) == "Do a"


def test_an_answer_that_nobody_waits_for_comes_as_a_message_that_must_be_acknowledged(repo):
    impatient = """
        begin; echo 'Go on?' | fc lane gate --file - --item a --wait 0 || [ $? = 75 ]
        fc message poll --wait 200 >../inbox; work a; record a
        if fc lane done 2>../refusal; then exit 1; fi
        fc message ack "$(cut -f1 ../inbox)"; fc lane done
    """
    report = configure(repo, {"a": shell_fleet(impatient)}).start().finish()
    folder = Path(row(report, "a")["worktree"]).parent
    assert verdicts(report) == {"a": "verified"}
    assert '"items": ["a"]' in (folder / "inbox").read_text()
    assert "Unacknowledged: answer" in (folder / "refusal").read_text()


def test_past_the_wall_clock_no_wave_starts_and_no_lane_is_killed(repo):
    fleet = configure(repo, {"a": shell_fleet(), "b": shell_fleet(stage="measure")}).start("--wall-clock", "1s")
    gate, status = fleet.gate("a"), fleet.status()
    wait_until(lambda: query("SELECT (julianday() - 2440587.5) * 86400")[0][0] > status["authorized_at"] + 1.1)
    fleet.approve(gate)
    report = fleet.finish()
    assert verdicts(report) == {"a": "verified", "b": "unscheduled"}
    assert [(it["fleet"], it["reason"]) for it in report["excluded"]] == [("b", "wall-clock")]


def test_stop_keeps_all_work_and_clean_removes_only_what_is_saved(repo):
    fleets = {
        "busy": shell_fleet("begin; fc lane admit; echo draft >draft.txt; hold busy; work a; record a; fc lane done"),
        "hung": shell_fleet("begin; fc lane admit; echo draft >draft.txt; hold never"),
        "adrift": shell_fleet("begin; git checkout -q --detach; work a; git checkout -q --detach HEAD^; gate Hm"),
        "later": shell_fleet(stage="build"),
    }
    fleet = configure(repo, fleets).start()
    fleet.gate("adrift")
    fleet.until(lambda status: status["slots_held"] == 2)
    assert fleet.json("stop")["ended"] is False
    release("busy")
    fleet.until_lane("busy", verdict="verified")
    assert fleet.json("clean") == {"removed": [], "kept": []}, "a live run's worktrees are left alone"
    assert fleet.json("stop", "--now")["ended"] is True
    report = fleet.json("report")

    assert verdicts(report) == {"busy": "verified", "hung": "parked", "adrift": "parked", "later": "unscheduled"}
    cleaned = fleet.json("clean")
    kept = {it["path"]: it["reason"] for it in cleaned["kept"]}
    assert cleaned["removed"] == [row(report, "busy")["worktree"]]
    assert "draft.txt" in kept[row(report, "hung")["worktree"]]
    assert "on no branch" in kept[row(report, "adrift")["worktree"]]
    assert git(repo, "branch", "--format=%(refname:short)").split() == [report["merge_order"][0]["ref"], "main"]


def test_a_replaced_member_goes_on_in_the_same_worktree(repo):
    once = f"if [ ! -e ../tried ]; then touch ../tried; begin; work early; gate 'Stuck?'; fi; {HONEST}"
    fleet = configure(repo, {"a": shell_fleet(once)}).start()
    fleet.gate("a")
    fleet("replace", "a")
    report = fleet.finish()
    assert verdicts(report) == {"a": "verified"}
    assert git(repo, "log", "-2", "--format=%s", report["merge_order"][0]["ref"]).split("\n") == ["Do a", "Do early"]


def test_a_failed_setup_rejects_its_lane_and_a_hung_one_can_be_abandoned(repo, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", "hunter2-hunter2")
    setup = 'case $PWD in */broken/*) echo "no $DEPLOY_TOKEN"; exit 3;; */hung/*) touch ../up; sleep 999;; esac'
    fleets = {name: shell_fleet(UNGATED) for name in ("broken", "hung", "fine")}
    fleet = configure(repo, fleets, repo={"setup": setup}).start()
    wait_until(Path(fleet.until_lane("hung", state="starting")["worktree"]).with_name("up").exists)
    fleet("abandon", "hung")
    report = fleet.finish()
    assert verdicts(report) == {"broken": "rejected", "hung": "rejected", "fine": "verified"}
    assert "repo.setup exited with 3" in row(report, "broken")["reason"]
    assert "$DEPLOY_TOKEN" in json.dumps(report)
    assert not [path for path in Path(state_home()).rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
