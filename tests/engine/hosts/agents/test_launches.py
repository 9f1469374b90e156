import json
import os
import tomllib
from pathlib import Path

import pytest

from engine.errors import UserError
from engine.hosts.agents import codex, notes, opencode
from engine.hosts.agents.headless import run_headless
from engine.hosts.agents.known import AGENTS
from tests.support.repos import git, write

MODELS = {"models": [{"slug": "big", "supported_reasoning_levels": [{"effort": "low"}, {"effort": "max"}]}]}
MODELS["models"].append({"slug": "small", "supported_reasoning_levels": [{"effort": "low"}]})


@pytest.fixture(params=AGENTS)
def agent(request):
    return AGENTS[request.param]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a script on the PATH in an agent's name."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    codex._efforts_by_model.cache_clear()
    opencode._models.cache_clear()
    return lambda name, script: write(tmp_path / "bin", {name: f"#!/bin/sh\n{script}\n"})


def claude_settings(request):
    argv = AGENTS["claude"].launch(request).argv
    return json.loads(Path(argv[argv.index("--settings") + 1]).read_text())


def test_a_launch_writes_only_in_the_members_folder(agent, request_for, repo):
    before = set(Path.home().rglob("*"))
    argv = agent.launch(request_for(lane=True)).argv
    assert argv[-2:] == ["--", "-Work."] or argv[-1] == "--prompt=-Work."
    assert git(repo, "status", "--porcelain", "--ignored") == ""
    assert set(Path.home().rglob("*")) == before


@pytest.mark.parametrize("prompt", ["é" * 60_000, "Use hunter2hunter2."], ids=["long", "secret"])
def test_a_prompt_unfit_for_an_argument_goes_in_a_private_file(agent, request_for, monkeypatch, prompt):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    request = request_for(prompt=prompt)
    argv, file = agent.launch(request).argv, Path(request.folder, "instructions.md")
    assert str(file) in argv[-1]
    assert prompt not in " ".join(argv)
    assert (file.read_text(), file.stat().st_mode & 0o777) == (prompt, 0o600)


def test_only_a_members_own_calls_are_allowed_and_only_the_lander_merges(request_for):
    prefix = f"Bash({os.environ['FLEET_COMMAND']} "
    lane, lander, member = (
        claude_settings(request)["permissions"]
        for request in (request_for(lane=True), request_for("b", lane=True, may_merge=True), request_for("c"))
    )
    calls = {rule.removeprefix(prefix).removesuffix(" *)") for rule in lane["allow"] if rule.startswith("Bash")}
    assert calls == {"member ready", "message send", "message poll", "message ack"} | {
        f"lane {call}" for call in ("gate", "park", "admit", "release", "handoff", "filing", "done")
    }
    assert not any(" lane " in rule for rule in member["allow"])
    assert ["Bash(gh pr merge *)" in it["deny"] for it in (lane, lander, member)] == [True, False, True]


def test_codex_gets_the_same_hooks_at_every_launch_so_they_are_reviewed_once(request_for):
    first, second = (
        [word for word in AGENTS["codex"].launch(request).argv if word.startswith("hooks.")]
        for request in (request_for(lane=True), request_for("two"))
    )
    assert first == second
    assert tomllib.loads("\n".join(first))["hooks"]["Stop"][0]["hooks"][0]["command"] == '"$FLEET_COMMAND" hook codex'


def test_codex_may_write_to_git_only_as_a_lane(request_for, repo, tmp_path):
    git(repo, "worktree", "add", "-q", tmp_path / "linked")
    lane = AGENTS["codex"].launch(request_for(lane=True, cwd=str(tmp_path / "linked"))).argv
    assert {str(repo / ".git"), str(repo / ".git/worktrees/linked")} <= set(lane)
    assert str(repo / ".git") not in AGENTS["codex"].launch(request_for("two")).argv


def test_opencode_keeps_the_callers_configuration_and_opens_no_port(request_for, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"model": "a/b", "plugin": ["theirs"]}')
    first = AGENTS["opencode"].launch(request_for())
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", first.env["OPENCODE_CONFIG_CONTENT"])  # a member made by a member
    configured = json.loads(AGENTS["opencode"].launch(request_for("two")).env["OPENCODE_CONFIG_CONTENT"])
    assert (configured["model"], configured["plugin"][0], len(configured["plugin"])) == ("a/b", "theirs", 2)
    assert "--port" not in first.argv
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", "[1")
    with pytest.raises(UserError, match="OPENCODE_CONFIG_CONTENT is not a plain JSON object"):
        AGENTS["opencode"].launch(request_for("three"))


def test_a_conversation_is_resumed_only_if_the_host_saved_it(agent, request_for, tmp_path):
    crashed = request_for("crashed")
    with notes.editing(crashed.folder) as noted:
        noted.session, noted.transcript = "the-session", str(tmp_path / "transcript")
    assert "the-session" not in agent.launch(request_for(resume_from=crashed.folder)).argv
    (tmp_path / "transcript").touch()
    assert "the-session" in agent.launch(request_for("two", resume_from=crashed.folder)).argv


@pytest.mark.parametrize(
    ("name", "model", "effort", "permissions", "refusal"),
    [
        ("claude", "opus[1m]", "max", "acceptEdits", None),
        ("claude", "us.some.gateway-4", None, None, None),
        ("claude", "sonet", None, None, "Did you mean 'sonnet'"),
        ("claude", "--bare", None, None, "not a model's name"),
        ("claude", None, "High", None, "Did you mean 'high'"),
        ("claude", None, None, "acceptedits", "Did you mean 'acceptEdits'"),
        ("codex", "big", "max", "danger-full-access", None),
        ("codex", "small", "max", None, "does not take the effort 'max'"),
        ("codex", "bigg", None, None, "Did you mean 'big'"),
        ("opencode", "maker/model", None, "auto", None),
        ("opencode", "model", None, None, "Did you mean 'maker/model'"),
        ("opencode", None, "low", None, "takes no effort"),
    ],
)
def test_settings_that_the_host_would_not_take_are_refused(install, name, model, effort, permissions, refusal):
    install(name, "echo maker/model" if name == "opencode" else f"echo '{json.dumps(MODELS)}'")
    try:
        AGENTS[name].validate(model, effort, permissions)
    except UserError as error:
        assert refusal and refusal in str(error)
    else:
        assert not refusal


def test_codex_takes_any_model_of_another_provider(install):
    install("codex", f"echo '{json.dumps(MODELS)}'")
    write(Path.home(), {".codex/config.toml": '\ufeffmodel_provider = "local"\r\n'})
    with pytest.raises(UserError, match="the effort 'lots'"):
        AGENTS["codex"].validate("theirs", "lots", None)


def test_a_missing_agent_says_how_to_install_it(agent, repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo))
    assert f"npm install -g {agent.package}" in run_headless(agent.name, "Work.", str(repo), timeout=60).failure


@pytest.mark.parametrize(
    ("script", "timeout", "why"),
    [
        ("echo Log in with hunter2hunter2 >&2; exit 3", 60, "exited with 3\nLog in with $API_TOKEN"),
        ("sleep 60", 0, "timed out"),
    ],
)
def test_a_headless_run_without_a_result_fails_with_its_last_words(
    agent, install, repo, monkeypatch, script, timeout, why
):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    install(agent.name, script)
    ran = run_headless(agent.name, "Work.", str(repo), timeout=timeout)
    assert not ran.ok
    assert why in ran.failure


def test_prose_where_json_was_asked_for_is_a_failure_that_still_counts_its_tokens(install, repo):
    result = {"is_error": False, "result": "Six or so.", "usage": {"input_tokens": 3, "output_tokens": 4}}
    install("claude", f"echo '{json.dumps(result)}'")
    ran = run_headless("claude", "Count.", str(repo), schema={"type": "integer"}, timeout=60)
    assert (ran.ok, ran.tokens) == (False, 7)
    assert "Six or so." in ran.failure
