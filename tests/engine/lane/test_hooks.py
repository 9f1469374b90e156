"""The hooks, given the events that the hosts send, in a real run whose lane only waits."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.crew import broker, registry
from engine.crew.lifecycle import create_private_crew
from engine.hosts.agents import notes
from engine.hosts.agents.dialects import DIALECTS
from engine.lane import hooks
from engine.store.database import Store
from tests.support.program import fleet_command
from tests.support.runs import configure, shell_fleet

RM = {"tool_name": "Bash", "tool_input": {"command": "rm x"}}


class Host:
    def __init__(self, member):
        self.member = member

    def __call__(self, name, dialect="claude", **fields):
        said = {"hook_event_name": name, "session_id": "s", "transcript_path": "t", **fields}
        with Store() as store:
            return hooks.handle(store, self.member, DIALECTS[dialect](said))

    def reading(self):
        return notes.read(self.member.folder).reading()

    def launch(self, call, subagent=None):
        reply = self("PreToolUse", tool_name="Agent", tool_use_id=call)
        if subagent:
            self("PostToolUse", tool_name="Agent", tool_use_id=call, tool_response={"isAsync": 1, "agentId": subagent})
        return reply


def refusal(reply):
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    return reply["hookSpecificOutput"]["permissionDecisionReason"]


@pytest.fixture
def member(store):
    return Host(create_private_crew(store, "crew"))


@pytest.fixture
def run(repo):
    return configure(repo, {"one": shell_fleet("begin; hold end")}).start()


@pytest.fixture
def lane(store, run, monkeypatch):
    found = registry.get_member(store, run.until(lambda _: run.lane("one")["member"]))
    run.until(lambda _: store.db.execute("SELECT 1 FROM messages WHERE kind = 'assignment' AND acked_at").fetchone())
    monkeypatch.setenv("FLEET_COMMAND_MEMBER", str(found.id))
    monkeypatch.setenv("FLEET_COMMAND_LANE", "one")
    return Host(found)


def test_each_change_of_state_rings_the_crew(store, member, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    with store.listen(registry.crew_topic(member.member.crew)) as bell:
        for name, fields, reading, rung in [
            ("SessionStart", {}, ("starting", ""), False),
            ("UserPromptSubmit", {}, ("busy", ""), True),
            ("PreToolUse", RM, ("busy", ""), False),
            ("PermissionRequest", RM, ("dialog", "permission for Bash rm x"), True),
            ("PostToolUse", {**RM, "tool_input": {"command": "ls"}}, ("dialog", "permission for Bash rm x"), False),
            ("PostToolUse", RM, ("busy", ""), True),
            ("StopFailure", {"last_assistant_message": "Bad\nhunter2hunter2"}, ("dialog", "Bad␊$API_TOKEN"), True),
            ("UserPromptSubmit", {}, ("busy", ""), True),
            ("Interrupt", {}, ("idle", ""), True),
        ]:
            member(name, **fields)
            assert (member.reading(), bell.wait(0)) == (reading, rung), name


def test_a_subagents_dialog_outlasts_the_members_turn(member):
    member("PermissionRequest", agent_id="a", **RM)
    member("PostToolUse", **RM)
    member("Stop")
    assert member.reading().state == "dialog"
    member("SubagentStop", agent_id="a")
    member("UserPromptSubmit", "codex", transcript_path=None)  # a side conversation
    assert member.reading().state == "idle"


def test_a_member_is_told_to_poll_once_for_each_message(store, member):
    for _ in range(2):
        member("UserPromptSubmit")
        broker.send(store, member.member, member.member.id, "hello")
        assert "message poll" in member("Stop")["reason"]
        assert member.reading().state == "busy"
        assert member("Stop", stop_hook_active=True) is None
        assert member.reading().state == "idle"


def test_a_hook_loads_only_the_standard_library_and_ignores_strangers(member):
    script = (
        "import sys; before = set(sys.modules); from app.cli import main; main(['hook', 'claude']);"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git merge x"}})
    assert fleet_command("hook", "claude", stdin=event).stdout == ""
    argv = ["env", f"FLEET_COMMAND_MEMBER={member.member.id}", sys.executable, "-c", script]
    reply, loaded = subprocess.run(argv, input=event, capture_output=True, text=True, check=True).stdout.splitlines()
    assert "only the lander" in refusal(json.loads(reply))
    assert set(loaded.split()) == {"app", "engine"}


def test_a_subagent_holds_the_slot_exactly_while_it_may_be_running(run, lane, monkeypatch):
    assert lane.launch("1", "a") is None
    with monkeypatch.context() as hurried:
        hurried.setattr(hooks, "PATIENCE_S", 0.2)
        assert "No slot came free" in refusal(lane.launch("2"))
        assert lane("PreToolUse", tool_name="Agent", tool_use_id="nested", agent_id="a") is None
    assert lane("Stop", background_tasks=[{"id": "a"}]) is None
    assert run.lane("one")["slots"] == 1
    lane("SubagentStop", agent_id="a")

    linked = {"tool_name": "Agent", "tool_response": {"isAsync": True, "agentId": "b"}}
    for call, events in {
        "failed": [("PostToolUseFailure", {"tool_use_id": "failed"})],
        "denied": [("PostToolBatch", {})],
        "waited for": [("PostToolUse", {"tool_use_id": "waited for", "tool_response": {"agentId": "c"}})],
        "ended first": [("SubagentStop", {"agent_id": "b"}), ("PostToolUse", {"tool_use_id": "ended first", **linked})],
    }.items():
        assert lane.launch(call) is None, call
        for name, fields in events:
            lane(name, **fields)
        run.until_lane("one", slots=0)
    lane.launch("vanished", "d")
    monkeypatch.setattr(hooks, "PATIENCE_S", 0.2)
    for call, to, held in [("3", "a", True), ("4", "a", True), ("5", "d", False), ("6", "another session", False)]:
        assert bool(lane("PreToolUse", tool_name="SendMessage", tool_use_id=call, tool_input={"to": to})) is held
    lane("Stop", background_tasks=[])
    run.until_lane("one", slots=0)


def test_a_question_is_a_gate_and_stands_when_the_hook_gives_up(run, lane, monkeypatch):
    options = [{"label": "[A]", "description": "It's $(first)"}, {"label": "-B", "description": ""}]
    question = {
        "tool_name": "AskUserQuestion",
        "tool_input": {"questions": [{"question": "Which?", "options": options}]},
    }
    assert "no gate stands" in lane("Stop")["reason"]
    assert lane("Stop", stop_hook_active=True) is None
    assert "only the lander" in refusal(
        lane("PreToolUse", tool_name="Bash", tool_input={"command": "git push o +x:main"})
    )
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(lane, "PreToolUse", **question)
        gate = run.gate("one")
        assert (gate["text"], gate["options"]) == ("Which?\n\n[A]: It's $(first)", ["[A]", "-B"])
        as_operator = ["env", "-uFLEET_COMMAND_MEMBER", "-uFLEET_COMMAND_LANE", os.environ["FLEET_COMMAND"]]
        subprocess.run([*as_operator, "gate", "answer", str(gate["id"]), "--text=Neither"], cwd=run.repo, check=True)
        assert asking.result()["hookSpecificOutput"]["updatedInput"]["answers"] == {"Which?": "Neither"}

    monkeypatch.setattr(hooks, "PATIENCE_S", 0)
    assert "end your turn" in refusal(lane("PreToolUse", **question))
    assert run.gate("one")["id"] != gate["id"]
    assert lane("Stop") is None
