"""After `resume` nothing is lost, launched twice or leaked."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from engine.conduct.start import RunOptions, start_run
from engine.conduct.steering import Steering
from engine.conduct.workers import JOBS
from engine.hosts.git.repository import Repository
from engine.store.home import state_home
from tests.support.program import wait_until
from tests.support.repos import git, make_repo, write
from tests.support.runs import HONEST, UNGATED, configure, query, release, row, shell_fleet, verdicts

COUNTED = 'echo "$FLEET_COMMAND_LANE" >>"$FLEET_COMMAND_HOME/launches"; '


def launches():
    return sorted(Path(state_home(), "launches").read_text().split())


def kill_conductor(fleet):
    os.kill(fleet.status()["conductor_pid"], signal.SIGKILL)
    fleet.until(lambda status: not status["conductor_pid"])


def assert_nothing_leaked(fleet):
    assert fleet.status()["slots_held"] == 0
    assert (
        query("SELECT count(*) FROM jobs") == query("SELECT count(*) FROM members WHERE deleted_at IS NULL") == [(0,)]
    )
    assert "/probes/" not in git(fleet.repo, "worktree", "list")
    assert not list(Path(os.environ["TMUX_TMPDIR"]).glob("*/fleet-command-*"))


def test_the_conductor_is_killed_at_each_step(repo, store, tmp_path, monkeypatch):
    script = f"#!{sys.executable}\nfrom tests.support.dying_conductor import main\nraise SystemExit(main())\n"
    write(tmp_path, {"fleet-command": script})
    monkeypatch.setenv("FLEET_COMMAND", str(tmp_path / "fleet-command"))
    body = COUNTED + "begin; gate 'Go on?' --item a; fc lane slot -- true; work a; record a; fc lane done"
    lander = shell_fleet(depth=0, stage="land", emits=["lands"])
    fleet = configure(repo, {"a": shell_fleet(body), "b": shell_fleet(body, stage="build"), "land": lander})
    steering = Steering(store, start_run(store, Repository.containing(str(repo)), RunOptions()))
    said = set()

    def operate(status):
        if status["phase"] == "confirm" and "authorize" not in said:
            said.add("authorize")
            steering.authorize(steering.setup.choices)
        for gate in status["gates"]:
            if gate["round"] and gate["id"] not in said:  # once only: an answer is never lost
                said.add(gate["id"])
                steering.answer(gate["id"], None, ["a"], None)
        if steering.unheard():
            steering.resume()
        return status["phase"] == "done"

    fleet.until(operate, timeout=280)

    report = fleet.json("report")
    assert verdicts(report) == {"a": "verified", "b": "verified", "land": "unscheduled"}
    assert launches() == ["a", "b"]
    assert query("SELECT count(*) FROM messages WHERE kind = 'assignment'") == [(2,)]
    deaths = {path.name for path in Path(state_home(), "deaths").iterdir()}
    assert {f"{when}-{job.__name__}" for job in JOBS for when in ("uncommitted", "before")} <= deaths
    assert {"after-worktree", "after-Launch", "uncommitted-DeliverAnswer", "committed-DeliverAnswer"} <= deaths
    assert_nothing_leaked(fleet)


def test_what_is_said_to_a_dead_conductor_is_kept(repo):
    fleets = {"a": shell_fleet(), "b": shell_fleet("begin; fc lane admit; hold b; work a; record a; fc lane done")}
    fleet = configure(repo, fleets).start()
    gate = fleet.gate("a")
    kill_conductor(fleet)
    release("b")
    wait_until(lambda: query("SELECT 1 FROM events WHERE kind = 'SaidDone'"))

    assert "fleet-command resume" in fleet("status").stdout
    assert "conductor is dead" in fleet("gate", "answer", gate["id"], "--item", "a").stderr
    assert "not open" in fleet("gate", "answer", gate["id"], "--no-items", code=1).stderr
    assert fleet.json("resume")["restarted"] is True
    fleet.until_phase("done")
    assert verdicts(fleet.json("report")) == {"a": "verified", "b": "verified"}


def test_a_killed_lanes_slots_return_but_not_one_that_work_still_uses(repo):
    survivor = "trap '' HUP; echo $$ >../work; until [ -e \"$FLEET_COMMAND_HOME/released-work\" ]; do sleep 0.05; done"
    fleets = {
        "victim": shell_fleet("begin; fc lane admit; echo $$ >../pid; hold never", depth=2),
        "wrapped": shell_fleet("begin; hold wrapped; fc lane slot -- sh ./survivor || hold never"),
        "waiter": shell_fleet("begin; hold waiter; fc lane slot -- true; work a; record a; fc lane done"),
    }
    write(repo, {"survivor": survivor})
    fleet = configure(repo, fleets, budget={"slots": 1}).start()

    def pid_in(lane, name):
        path = Path(fleet.lane(lane)["worktree"]).with_name(name)
        return int(wait_until(lambda: path.exists() and path.read_text()))

    victim = pid_in("victim", "pid")
    release("wrapped")
    fleet.until_lane("wrapped", state="waiting")
    os.kill(victim, signal.SIGKILL)
    psutil.Process(pid_in("wrapped", "work")).parent().kill()
    release("waiter")
    fleet.until_lane("waiter", state="waiting")
    fleet.until_lane("victim", verdict="rejected")
    assert (fleet.lane("wrapped")["slots"], fleet.lane("waiter")["slots"]) == (1, 0)
    release("work")
    fleet.until_lane("waiter", verdict="verified")
    fleet("abandon", "wrapped")
    assert verdicts(fleet.finish()) == {"victim": "rejected", "wrapped": "rejected", "waiter": "verified"}
    assert_nothing_leaked(fleet)


def reboot(fleet):
    socket = fleet.status()["socket"]
    kill_conductor(fleet)
    server = psutil.Process(int(subprocess.check_output(["tmux", "-S", socket, "display", "-p", "#{pid}"])))
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_after_a_reboot_lost_lanes_are_rejected_with_their_work_kept_and_the_run_goes_on(repo):
    fleets = {
        "lost": shell_fleet(COUNTED + "begin; fc lane admit; work a; gate 'Sign off?'"),
        "later": shell_fleet(COUNTED + UNGATED, stage="build"),
    }
    fleet = configure(repo, fleets).start()
    fleet.gate("lost")
    reboot(fleet)
    fleet("resume")
    fleet.until_phase("done")

    report = fleet.json("report")
    assert (verdicts(report), launches()) == ({"lost": "rejected", "later": "verified"}, ["later", "lost"])
    assert "lost its pane" in row(report, "lost")["reason"]
    assert git(row(report, "lost")["worktree"], "log", "-1", "--format=%s") == "Do a"
    assert_nothing_leaked(fleet)


def test_after_a_reboot_the_operator_may_have_lost_lanes_replaced(repo):
    fleet = configure(repo, {"lost": shell_fleet(COUNTED + HONEST)}).start()
    old = fleet.gate("lost")
    reboot(fleet)
    fleet("resume", "--replace-lost")
    fleet.until(lambda status: [gate for gate in status["gates"] if gate["id"] != old["id"]])
    assert (verdicts(fleet.finish()), launches()) == ({"lost": "verified"}, ["lost", "lost"])
    assert_nothing_leaked(fleet)


def test_a_conductor_that_cannot_write_waits_and_loses_nothing(repo):
    fleet = configure(repo, {"a": shell_fleet("begin; fc lane admit; hold a; work a; record a; fc lane done")}).start()
    fleet.until_lane("a", slots=1)
    conductor = psutil.Process(fleet.status()["conductor_pid"])
    (log,) = Path(state_home()).glob("runs/*/conductor.log")
    unlimited = conductor.rlimit(psutil.RLIMIT_FSIZE)
    conductor.rlimit(psutil.RLIMIT_FSIZE, (2000, unlimited[1]))  # as on a full disk, no page can be written
    release("a")
    wait_until(lambda: query("SELECT 1 FROM events WHERE kind = 'SaidDone'") and "cannot write" in log.read_text())
    assert fleet.lane("a")["verdict"] is None
    conductor.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    assert verdicts(fleet.finish()) == {"a": "verified"}


def test_a_lane_that_git_cannot_check_is_unverifiable_and_the_run_goes_on(repo):
    fleets = {"a": shell_fleet("begin; fc lane admit; work a; record a; hold a; fc lane done")}
    fleet = configure(repo, fleets | {"b": shell_fleet(stage="build")}).start()
    fleet.until_lane("a", items_done=1)
    away = repo.rename(repo.with_name("away"))
    release("a")
    assert fleet.until_lane("a", verdict="unverifiable")["reason"].startswith("The checks could not be made")
    fleet.until_lane("b", state="dead")
    fleet.until(lambda status: not status["conductor_pid"])
    away.rename(repo)
    fleet("resume", code=None)
    assert len(row(fleet.finish(), "a")["checks"]) == 6


def test_two_run_commands_at_once_share_one_run_and_two_repositories_do_not(repo, tmp_path):
    fleets = [configure(it, {"a": shell_fleet(COUNTED + HONEST)}) for it in (repo, make_repo(tmp_path / "other"))]
    with ThreadPoolExecutor() as pool:
        runs = [plan["run"] for plan in pool.map(lambda fleet: fleet.json("run", "--detach"), fleets * 2)]
        assert (runs[:2], sorted(runs[:2])) == (runs[2:], [1, 2])
        assert "is live" in fleets[0]("run", "--detach", "--dry-run", code=1).stderr
        codes = [done.returncode for done in pool.map(lambda fleet: fleet("authorize", code=None), fleets * 2)]
    assert sorted(codes) == [0, 0, 1, 1]
    assert f"has no gate {fleets[1].gate('a')['id']}" in (
        fleets[0]("gate", "answer", fleets[1].gate("a")["id"], "--all-items", code=1).stderr
    )
    assert [verdicts(fleet.finish()) for fleet in fleets] == [{"a": "verified"}] * 2
    assert launches() == ["a", "a"]
