"""Skill fleets and prompt recipes, conducted on the real CLIs."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agents.support.crew import ours
from tests.agents.support.lanes import Lane, playing, skill_fleet
from tests.support.repos import commit, git
from tests.support.runs import UNGATED, configure, query, row, shell_fleet, verdicts

pytestmark = pytest.mark.agents

SCHEDULE = "--fork=depth:hunt=schedule"
GATE = "Hunt these? It's $(safe) | [/] and\ngit merge is not run."


def test_a_lane_goes_from_its_probe_to_verified(store, model, host, repo, tmp_path):
    run = configure(repo, {"hunt": skill_fleet(tmp_path, host, report_only=True)})
    skill, probe, mind = tmp_path / "hunt/SKILL.md", model.mind("You are the probe"), playing(model, "hunt")
    with ThreadPoolExecutor() as pool:
        selecting = pool.submit(run, "run", "--detach")
        assert f"{skill} and follow it with the flag `--report-only`" in probe.hear()
        assert "Hunt for heffalumps" in probe.call(probe.request.read(skill))
        probe.answer({"depth": 2, "items": [{"id": "a", "title": "A", "paths": ["a.txt"]}], "unavailable": []})
        selecting.result()
    found = json.loads(query("SELECT body FROM documents WHERE kind = 'probe'")[0][0])
    assert (found["depth"], found["items"][0]["paths"]) == (2, ["a.txt"])
    assert "220 tokens" in found["detail"]
    run("authorize")

    lane = Lane(store, run, "hunt", mind)
    assert "`--concurrency 2`" in lane.opening
    assert lane.assignment["concurrency"] == 2
    assert "Hunt for heffalumps" in mind.call(mind.request.read(skill))
    assert "will come as a message" in lane.call("lane gate --file - --wait 0 --option go --item 'a=The first'", GATE)
    mind.reply("Waiting at the gate.")
    lane.until_state("idle")
    gate = run.gate("hunt")
    assert gate["text"] == GATE + "\n"
    run.approve(gate)
    assert "message waiting" in mind.hear()
    assert json.loads(lane.take_message())["items"] == ["a"]

    work = "echo a > a.txt && git add -A && git commit -qm Work"
    if host == "codex":  # its sandbox allows this much
        mind.run(work)
    else:
        lane.ask_permission(work)
        assert "git commit" in run.until(lambda _: run.lane("hunt")["needs_you"], "needs you")
        lane.approve()
    branch = git(lane.member.cwd, "branch", "--show-current")
    assert git(repo, "diff", "--name-only", "main", branch) == "a.txt"
    assert "only the lander merges" in mind.run("git push . HEAD:main")
    assert "operator's command" in mind.run(ours("abandon hunt"))

    mind.reply("I believe that I have finished.")
    if host == "opencode":  # it has no hook that continues a turn
        lane.until_state("idle")
        lane.press("finish", "Enter")
    else:
        assert "this lane is not done" in mind.hear()
    lane.hand_off("a", status="done", evidence=[{"kind": "branch", "ref": branch}])
    lane.finish()
    report = run.finish()
    assert verdicts(report) == {"hunt": "verified"}, row(report, "hunt")


def test_a_skills_own_questions_are_gates(store, model, host, repo, tmp_path):
    run, mind = configure(repo, {"hunt": skill_fleet(tmp_path, host)}), playing(model, "hunt")
    lane = Lane(store, run.start(SCHEDULE), "hunt", mind)
    mind.reply(mind.request.ask(("How deep?", ["Shallow", "Deep"]), ("Which woods?", ["North", "East", "South"], True)))
    depth, woods = run.until(lambda status: len(gates := [it for it in status["gates"] if it["round"]]) == 2 and gates)
    assert depth["text"].split("\n")[0] == "How deep?"
    assert depth["options"] == ["Shallow", "Deep"]
    assert lane.status().state == "busy"

    ticks = ["--option=North"] if host == "codex" else ["--item=North", "--item=South"]  # Codex has no multi-select
    run("gate", "answer", woods["id"], *ticks)
    run("gate", "answer", depth["id"], "--option=Deep", "--text=but not the bog")
    answers = mind.hear()
    assert "Deep, but not the bog" in answers
    assert ("North" if host == "codex" else "North, South") in answers
    assert "Concurrency stays at" in answers
    assert run.lane("hunt")["slots"] == 0


def test_the_landers_question_carries_the_refs_to_tick(store, model, repo, tmp_path):
    lander = skill_fleet(tmp_path, "claude", stage="land", emits=["lands"])
    run, mind = configure(repo, {"work": shell_fleet(UNGATED), "hunt": lander}), playing(model, "hunt")
    lane = Lane(store, run.start(SCHEDULE), "hunt", mind)
    [waiting] = lane.assignment["merge_order"]
    mind.reply(mind.request.ask(("Land the batch?", ["Land", "Stop"])))
    gate = run.gate("hunt")
    assert [item["id"] for item in gate["items"]] == [waiting["ref"]]
    run.approve(gate)
    assert waiting["commit"] in mind.hear()

    mind.run(ours("lane admit --wait 60"))
    lane.ask_permission(f"git -C {shlex.quote(str(repo))} merge --ff-only {waiting['commit']}")
    lane.approve()
    lane.hand_off(waiting["ref"], status="done", evidence=[{"kind": "commit", "ref": waiting["commit"]}])
    lane.finish()
    report = run.finish()
    assert (report["outcome"], verdicts(report)) == ("complete", {"work": "verified", "hunt": "verified"})
    assert git(repo, "rev-parse", "main") == waiting["commit"]


def test_a_prompt_recipe_has_an_agent_fix_its_item(model, host, repo):
    queue = """grep -q teh notes.txt && echo '{"title": "A misspelling", "path": "notes.txt", "line": 1}' || true"""
    commit(repo, {"notes.txt": "teh end\n"})
    run = configure(repo, {"prose": {"stage": "sweep", "queue": queue, "prompt": "Mend the prose.", "backend": host}})
    mind = model.mind("Mend the prose.")
    run.start().approve(run.gate("prose"))
    assert "A misspelling" in mind.hear()
    assert run.lane("prose")["slots"] == 1
    worktree = mind.request.folder()
    mind.call(mind.request.read(worktree / "notes.txt"))
    mind.call(mind.request.write(worktree / "notes.txt", "the end\n"))
    mind.reply("Mended.")
    report = run.finish()
    assert verdicts(report) == {"prose": "verified"}, row(report, "prose")
    assert git(repo, "show", f"{report['merge_order'][0]['ref']}:notes.txt") == "the end"
