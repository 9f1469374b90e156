"""A crew's members on the real CLIs."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from engine.crew import broker, lifecycle, routing
from engine.crew.inspection import capture
from engine.errors import UserError
from tests.agents.support.crew import Agent, ours, until
from tests.agents.support.model import Refusal
from tests.support.program import fleet_command
from tests.support.repos import git, make_repo, write

pytestmark = pytest.mark.agents

QUOTA = {
    "claude": Refusal(400, {"type": "invalid_request_error", "message": "Your credit balance is too low"}),
    "codex": Refusal(429, {"type": "usage_limit_reached", "message": "The usage limit has been reached"}),
    "opencode": Refusal(402, {"message": "Insufficient credit balance"}),
}


def until_held(agent, cause):
    until(lambda: cause in (agent.status().held or ""), f"the preview to be held, as {cause}")


def test_a_message_interrupts_nothing_approves_nothing_and_still_arrives(crew, host, repo):
    agent = crew.ready(host)
    crew.send(agent, "sent while busy")
    until_held(agent, "it is busy")
    assert "touch approved" in agent.ask_permission("touch approved").detail

    crew.send(agent, "sent at the dialog")
    until_held(agent, "it is at a dialog")
    with pytest.raises(UserError, match="at a dialog"):
        routing.prompt(crew.store, crew.director, agent.member.id, "p")
    assert agent.status().state == "dialog"
    assert not (repo / "approved").exists()
    agent.approve()
    assert (repo / "approved").exists()

    agent.mind.reply("Finished, without polling.")
    assert "message poll" in agent.mind.hear()
    assert [agent.take_message(), agent.take_message()] == ["sent while busy", "sent at the dialog"]
    agent.mind.reply("Idle.")
    agent.until_state("idle")
    crew.send(agent, "sent while idle")
    assert "1 message waiting" in agent.mind.hear()
    assert agent.take_message() == "sent while idle"
    assert git(repo, "status", "--porcelain", "--ignored") == "?? approved"


def test_a_message_leaves_a_running_command_alone(crew, host, repo):
    agent = crew.create(host, permissions={"claude": "acceptEdits", "opencode": "auto"}.get(host))
    agent.begin()
    os.mkfifo(repo / "pipe")
    agent.mind.start("cat pipe")
    with open(repo / "pipe", "w") as pipe:
        crew.send(agent, "hello")
        until_held(agent, "it is busy")
        pipe.write("ran to its end")
    assert "ran to its end" in agent.mind.hear()
    assert agent.take_message() == "hello"


def test_exec_and_prompt_then_a_rejected_dialog_and_a_spent_quota(crew, host, repo):
    agent = crew.ready(host)
    agent.mind.run(ours(f"message send --to {crew.director.id} 'I need a command run'"))
    assert broker.inbox(crew.store, crew.director)[-1].text == "I need a command run"
    assert "only the lander merges" in agent.mind.run("gh -R some/where pr merge 1")
    agent.mind.reply("Waiting.")
    agent.until_state("idle")

    routing.exec_command(crew.store, crew.director, agent.member.id, 'echo "it\'s $((6 * 7))" | tee routed')
    agent.until_shown("it's 42")
    assert (repo / "routed").read_text() == "it's 42\n"
    if host == "claude":  # the only one that starts a turn by itself
        agent.mind.reply("Seen.")
    agent.until_state("idle")
    routing.prompt(crew.store, crew.director, agent.member.id, "- carry on; please")
    assert "- carry on; please" in agent.mind.hear()

    agent.ask_permission("touch rejected")
    agent.until_shown("touch rejected")
    agent.press("Escape")
    agent.until_state("idle")
    assert not (repo / "rejected").exists()

    routing.prompt(crew.store, crew.director, agent.member.id, "again")
    agent.mind.reply(QUOTA[host])
    assert {"claude": "Credit balance", "codex": "usage limit", "opencode": "credit"}[host] in agent.until_state(
        "dialog"
    ).detail


def test_a_crashed_member_resumes_its_conversation(crew, host, monkeypatch):
    for name in ("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION"):  # as under a Director that is Claude Code
        monkeypatch.setenv(name, "1")
    agent = crew.ready(host)
    agent.mind.reply("The word is heliotrope.")
    agent.until_state("idle")
    saved = ["grep", "-rqs", "--devices=skip", "heliotrope", Path.home()]
    until(lambda: subprocess.run(saved).returncode == 0, "the host to save its conversation")
    agent.crash()
    agent.until_state("dead")

    heir = Agent(crew.store, lifecycle.replace_member(crew.store, crew.director, agent.member.id), agent.mind)
    assert "You are a replacement" in heir.begin()
    assert any("heliotrope" in str(item) for item in heir.mind.request.items if heir.mind.request.is_reply(item))
    heir.mind.reply("Resumed.")
    heir.until_state("idle")
    heir.until_shown("Resumed.")


def test_a_long_prompt_is_read_from_a_file_and_no_secret_is_an_argument(crew, host, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "not-for-ps-to-show")
    prompt = "Use not-for-ps-to-show.\n" + "One more line of it.\n" * 49_000
    agent = crew.create(host, "Your instructions are in the file", prompt=prompt)
    mind, path = agent.mind, Path(agent.member.folder, "instructions.md")
    assert str(path) in agent.begin()
    assert path.read_text().endswith(prompt)
    assert "Your role as a member" in mind.call(mind.request.read(path))
    assert not any("not-for-ps" in " ".join(it.cmdline()) for it in agent.processes())


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_trust_dialog_shows_as_starting_and_gets_no_keys(crew, host, tmp_path):
    agent = crew.create(host, cwd=str(make_repo(tmp_path / "untrusted")))
    until(lambda: "trust" in capture(crew.store, agent.member, 40).replace("untrusted", "").lower(), "the dialog")
    crew.send(agent, "hello")
    until_held(agent, "has not said ready")
    status = agent.status()
    assert status.state == "starting"
    assert "trust or sign-in" in status.detail


@pytest.mark.parametrize(
    ("host", "settings", "sent"),
    [
        ("claude", {"model": "sonnet", "effort": "low"}, lambda body: (body["model"], body["output_config"]["effort"])),
        ("codex", {"model": "gpt-6-sol", "effort": "low"}, lambda body: (body["model"], body["reasoning"]["effort"])),
        ("opencode", {"model": "scripted/other"}, lambda body: (body["model"], None)),
    ],
)
def test_model_effort_and_installed_roles_reach_the_model(crew, host, settings, sent):
    with pytest.raises(UserError, match="effort"):
        crew.create(host, **{**settings, "effort": "lwo"})
    fleet_command("skills", "install", f"--host={host}")
    body = crew.ready(host, **settings).mind.request.body
    assert "fleet-command-director" in json.dumps(body)
    model, effort = sent(body)
    assert settings["model"].split("/")[-1] in model
    assert effort == settings.get("effort")


@pytest.mark.parametrize(
    ("host", "file", "rules"),
    [
        ("claude", ".claude/settings.json", {"permissions": {"deny": ["Bash(touch *)"]}}),
        ("opencode", ".config/opencode/config.json", {"permission": {"bash": "deny"}}),
    ],
)
def test_the_users_own_rules_still_hold(crew, host, repo, file, rules):
    write(Path.home(), {file: json.dumps(rules)})
    agent = crew.ready(host)
    agent.mind.run("touch denied")
    assert not (repo / "denied").exists()
    assert json.loads((Path.home() / file).read_text()).items() >= rules.items()


@pytest.mark.parametrize("host", ["claude", "opencode"])
def test_our_calls_that_run_other_commands_are_not_allowed(crew, host):
    assert "lane slot" in crew.ready(host, lane=True).ask_permission(ours("lane slot -- true")).detail


def test_a_users_rule_against_one_of_our_calls_beats_our_hook(crew):
    rules = {"permissions": {"deny": [f"Bash({ours('message send')} *)"]}}
    write(Path.home(), {".claude/settings.json": json.dumps(rules)})
    crew.ready("claude").mind.run(ours(f"message send --to {crew.director.id} hello"))
    assert [message.kind for message in broker.inbox(crew.store, crew.director)] == ["ready"]
