"""Subagents wait for slots. A subagent runs from its first request to the model until the test ends it."""

import re

import pytest

from tests.agents.support.crew import until
from tests.agents.support.lanes import Lane, playing, skill_fleet
from tests.agents.support.model import Refusal
from tests.agents.support.wires import Call
from tests.support.runs import configure, query

pytestmark = pytest.mark.agents


def start_lanes(store, model, repo, tmp_path, host, fleets, slots):
    run = configure(repo, {fleet: skill_fleet(tmp_path, host) for fleet in fleets}, budget={"slots": slots})
    minds = {fleet: playing(model, fleet) for fleet in fleets}
    run.start(*(f"--fork=depth:{fleet}=schedule" for fleet in fleets))
    return run, {fleet: Lane(store, run, fleet, mind) for fleet, mind in minds.items()}


def asked_for():
    return query("SELECT count(*) FROM events WHERE kind = 'SlotAsked' AND handled")[0][0]


def test_two_lanes_that_each_launch_four_never_run_more_than_two_each_or_three_in_all(store, model, repo, tmp_path):
    run, lanes = start_lanes(store, model, repo, tmp_path, "claude", ["one", "two"], slots=3)
    allowed = {fleet: lane.assignment["concurrency"] for fleet, lane in lanes.items()}
    assert max(allowed.values()) == 2
    waiting = {(fleet, number): model.mind(f"Job {fleet}-{number}") for fleet in lanes for number in range(4)}
    for fleet, lane in lanes.items():
        lane.mind.reply(*(lane.mind.request.launch("Work", f"Job {fleet}-{number}") for number in range(4)))

    def running():
        return [job for job, mind in waiting.items() if mind.is_asked()]

    def is_full():
        """Every job that may run does, and each lane with more to launch is held in its hook."""
        left = {fleet: sum(job[0] == fleet for job in waiting) for fleet in lanes}
        now = {fleet: sum(job[0] == fleet for job in running()) for fleet in lanes}
        assert all(now[fleet] <= allowed[fleet] for fleet in lanes) and sum(now.values()) <= 3, now
        held = sum(left[fleet] > now[fleet] for fleet in lanes)
        launched = 8 - len(waiting) + sum(now.values())
        could = min(3, sum(min(allowed[fleet], left[fleet]) for fleet in lanes))
        return sum(now.values()) == could and asked_for() >= launched + held

    while waiting:
        until(is_full, "the pool to fill")
        waiting.pop(running()[0]).reply("Finished.")
    run.until(lambda status: not any(lane["slots"] for lane in status["lanes"]), "every slot's return")


def test_a_slot_returns_after_a_failed_launch_and_an_end(store, model, host, repo, tmp_path):
    run, lanes = start_lanes(store, model, repo, tmp_path, host, ["one"], slots=1)
    mind, first, second = lanes["one"].mind, model.mind("Job first"), model.mind("Job second")
    failing = mind.request.launch("no such name!", "Nothing")
    mind.call(failing if host == "codex" else failing._replace(arguments={**failing.arguments, "subagent_type": "x"}))

    mind.reply(mind.request.launch("first", "Job first"), mind.request.launch("second", "Job second"))
    until(lambda: asked_for() == 3 and (first.is_asked() or second.is_asked()), "a launch to be held")
    ahead, behind = (first, second) if first.is_asked() else (second, first)
    ahead.call(ahead.request.read(repo.parent / "hunt/SKILL.md"))
    assert not behind.is_asked()
    ahead.reply("Finished.")
    behind.hear()
    assert run.lane("one")["slots"] == 1
    behind.reply("Finished.")
    run.until_lane("one", slots=0)


def test_a_slot_follows_a_subagent_that_fails_is_woken_and_is_killed(store, model, repo, tmp_path):
    run, lanes = start_lanes(store, model, repo, tmp_path, "claude", ["one"], slots=1)
    lane, job = lanes["one"], model.mind("Job only")
    subagent = re.search(r"agentId: (\w+)", lane.mind.call(lane.mind.request.launch("Work", "Job only")))[1]
    job.reply(Refusal(400, {"type": "invalid_request_error", "message": "Your credit balance is too low"}))
    run.until_lane("one", slots=0)

    lane.mind.call(Call("SendMessage", {"to": subagent, "message": "Again", "summary": "Again"}))
    job.hear()
    assert run.lane("one")["slots"] == 1
    lane.mind.call(Call("TaskStop", {"task_id": subagent}))
    run.until_lane("one", slots=0)

    other = model.mind("Job other")
    lane.mind.reply(lane.mind.request.launch("Work", "Job other"))
    other.hear()
    assert run.lane("one")["slots"] == 1
    lane.crash()
    run.until_lane("one", slots=0)


def test_a_slot_follows_a_codex_subagent_that_is_woken_and_interrupted(store, model, repo, tmp_path):
    run, lanes = start_lanes(store, model, repo, tmp_path, "codex", ["one"], slots=1)
    mind, job = lanes["one"].mind, model.mind("Job only")
    mind.call(mind.request.launch("only", "Job only"))
    job.reply("Finished.")
    run.until_lane("one", slots=0)
    mind.call(Call("followup_task", {"target": "only", "message": "Again"}, "collaboration"))
    job.hear()
    assert run.lane("one")["slots"] == 1
    mind.call(Call("interrupt_agent", {"target": "/root/only"}, "collaboration"))
    run.until_lane("one", slots=0)
