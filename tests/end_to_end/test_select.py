"""Probes, the printed plan, and the authorization."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from engine.store.home import state_home
from tests.support.program import fleet_command, wait_until
from tests.support.repos import git, write
from tests.support.runs import configure, shell_fleet


def probe(script, **settings):
    return {"stage": "sweep", "command": ["sh", "-c", script, "sh"], "report_only": True, **settings}


def test_each_probe_is_read_or_accounted_for_and_leaves_nothing(repo, monkeypatch):
    monkeypatch.setenv("API_KEY", "sesame-sesame")
    depth_one = """echo '{"depth": 1}'"""
    fleets = {
        "deep": probe(r"""printf '\357\273\277{"depth": 6, "items": [{"id": 7}, {"id": null}], "own": 1}\r\n\r\n'"""),
        "empty": probe("""echo '{"depth": 0, "note": "no Python files"}'"""),
        "blind": probe("""echo '{"depth": 0, "unavailable": ["gh is logged out"]}'"""),
        "crash": probe('echo "bad $API_KEY" >&2; exit 3'),
        "babble": probe("echo hello"),
        "negative": probe("""echo '{"depth": -1}'"""),
        "slow": probe("sleep 999", probe_timeout="1s"),
        "flood": probe("yes"),
        "gates": probe(f'echo Hm | "$FLEET_COMMAND" lane gate --file - && {depth_one}'),
        "messy": probe(f"cat; echo x >README.md; mkdir new; touch new/file; {depth_one}"),
        "absent": {"stage": "sweep", "command": ["tools/absent"], "report_only": True},
        "gated": probe(f"touch {repo}/ran", report_only=False),
    }
    fleet = configure(repo, fleets)
    plan = fleet.json("run", "--report-only", stdin="typed")

    excluded = {it["fleet"]: (it["reason"], it["detail"]) for it in plan["excluded"]}
    assert {lane["fleet"]: lane["depth"] for lane in plan["lanes"]} == {"deep": 6, "messy": 1}
    for name, reason, detail in [
        ("empty", "empty", "no Python files"),
        ("blind", "unknown-depth", ""),
        ("crash", "probe-failed", "bad $API_KEY"),
        ("babble", "probe-failed", "hello"),
        ("negative", "probe-failed", "depth"),
        ("slow", "probe-failed", "timed out after 1s"),
        ("flood", "probe-failed", "limit of 64 MiB"),
        ("gates", "probe-failed", "A probe cannot"),
        ("absent", "missing", "tools/absent"),
        ("gated", "unknown-depth", ""),
    ]:
        assert (excluded[name][0], detail in excluded[name][1]) == (reason, True), excluded[name]
    assert git(repo, "status", "--porcelain") == ""
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert not list(Path(state_home(), "runs").iterdir())
    assert fleet.json("runs") == []


def test_a_dry_run_is_authorized_with_trims_and_forks_and_then_stops(repo):
    started = f"touch {repo}/started"
    fleets = {name: shell_fleet(started, paths=["src"]) for name in ("One", "two", "three")}
    fleet = configure(repo, fleets | {"unknown": shell_fleet(started, depth=None), "other": shell_fleet(started)})
    plan = fleet.json("run", "--detach", "--dry-run", "--fleets", "one, TWO,three,unknown")
    assert {lane["fleet"]: lane["wave"] for lane in plan["lanes"]} == {"One": 2, "two": 3, "three": 4}

    assert "limit of 4" in fleet("authorize", "--slots", 5, code=2).stderr
    assert "Did you mean 'three'?" in fleet("authorize", "--trim", "thre", code=2).stderr
    assert "ID=OPTION" in fleet("authorize", "--fork", "schedule", code=2).stderr
    plan = fleet.json("authorize", "--trim", "one", "--fork", "depth:unknown=schedule", "--wall-clock", "90 min")

    assert {lane["fleet"]: lane["wave"] for lane in plan["lanes"]} == {"two": 2, "unknown": 2, "three": 3}
    assert {it["fleet"]: it["reason"] for it in plan["excluded"]} == {"One": "trimmed", "other": "not-selected"}
    assert (plan["budget"]["wall_clock_s"], fleet.json("status")["phase"]) == (5400, "done")
    assert "dry run" in fleet("report", code=1).stderr
    assert not (repo / "started").exists()


def test_a_run_with_every_queue_empty_is_quiet(repo):
    assert configure(repo, {"a": shell_fleet(depth=0)}).start().finish()["outcome"] == "quiet"


@pytest.mark.parametrize("mode", ["--report-only", "--detach"])
def test_with_no_fleet_installed_it_says_so_and_stops(repo, mode):
    refusal = configure(repo, {"a": {"stage": "sweep", "command": "no-such-fleet --all"}})("run", mode, code=1)
    assert "No fleet is installed" in refusal.stderr
    assert "no-such-fleet is not installed" in refusal.stderr


def test_a_slow_probe_can_be_skipped_and_a_stop_before_authorization_cleans_up(repo, store):
    from engine.conduct.start import RunOptions, start_run
    from engine.conduct.steering import Steering
    from engine.hosts.git.repository import Repository

    fleet = configure(repo, {"skipped": probe("sleep 999"), "stopped": probe("sleep 999")})
    Steering(store, start_run(store, Repository.containing(str(repo)), RunOptions())).skip_probe("skipped")
    assert fleet.until(lambda status: status["probes"])["skipped"]["status"] == "unprobed"
    assert fleet.json("stop")["ended"]
    assert len(git(repo, "worktree", "list").splitlines()) == 1


@pytest.mark.parametrize("mode", [["--report-only"], ["--detach"], []])
def test_a_place_that_cannot_be_conducted_gets_one_clear_error(repo, tmp_path, mode):
    write(repo, {"fleet-command.toml": "[budget]\nslot = 2\n"})
    git(tmp_path, "init", "-q", "unborn")
    (tmp_path / "plain").mkdir()
    for folder, cause in [("repo", "'slots'"), ("unborn", "has no commits"), ("plain", "not in a git repository")]:
        done = fleet_command("run", *mode, cwd=tmp_path / folder, code=2)
        assert (done.stdout, cause in done.stderr, "Traceback" in done.stderr) == ("", True, False), done.stderr
    assert not Path(state_home()).exists()
    assert json.loads(fleet_command("runs", "--json", cwd=repo).stdout) == []


def test_json_before_the_command_is_not_taken_for_a_run(repo):
    assert "--json goes after the command" in fleet_command("--json", "status", cwd=repo, code=2).stderr


def test_clean_removes_the_probes_of_a_killed_command_but_not_of_a_live_one(repo):
    fleet = configure(repo, {"a": probe('touch "$HOME/probing"; while sleep 0.1; do echo; done')})
    with subprocess.Popen([os.environ["FLEET_COMMAND"], "run", "--report-only"], cwd=repo) as planning:
        wait_until(Path.home().joinpath("probing").exists)
        assert fleet.json("clean")["removed"] == []
        planning.kill()
    assert len(fleet.json("clean")["removed"]) == 1
    assert len(git(repo, "worktree", "list").splitlines()) == 1


def test_neither_a_probe_nor_a_lane_can_steer_by_clearing_its_environment(repo):
    bare = 'env -i PATH="$PATH" FLEET_COMMAND_HOME="$FLEET_COMMAND_HOME" "$FLEET_COMMAND"'
    prober = probe(f"cd {repo}; exec {bare} stop")
    lane = shell_fleet(f"begin; echo Go | fc lane gate --file - --wait 0 || true; exec {bare} stop --now")
    report = configure(repo, {"prober": prober, "lane": lane}).start().finish(lambda gate: None)
    assert "is the operator's" in report["excluded"][0]["detail"]
    assert "lane tried the operator's `stop` and was refused." in report["assumptions"]
