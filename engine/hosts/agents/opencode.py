"""OpenCode. It has no hooks, so a plugin calls ours; no port is opened."""

import json
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from engine.errors import BAD_USAGE, UserError
from engine.hosts.agents.agent import Agent, Job, Said, allowed_calls, begin, flag, session_to_resume, write_private
from engine.hosts.agents.backend import Launch, LaunchRequest
from engine.hosts.process import run_captured

_CONFIGURATION = "OPENCODE_CONFIG_CONTENT"
_PLUGIN = Path(__file__).with_name("opencode_plugin.js").as_uri()
_PLUGIN_SETTINGS = "FLEET_COMMAND_OPENCODE"


class OpenCode(Agent):
    name = "opencode"
    title = "OpenCode"
    package = "opencode-ai"
    permission_modes = ("ask", "auto")
    project_skills = ".opencode/skills"

    def user_skills(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode", "skills")

    def validate_model(self, model: str | None, effort: str | None) -> None:
        if effort is not None:
            raise UserError("OpenCode takes no effort.", "Leave it out.", exit_code=BAD_USAGE)
        if model:  # it would fall back to another without a word
            self.require("model", model, _models())

    def launch(self, request: LaunchRequest) -> Launch:
        session, prompt = session_to_resume(request), begin(request)
        argv = ["opencode", *_options(request.model, request.permissions), *flag("--session", session)]
        env = _environment(
            hooked=True,
            commands={f"{call} *": "allow" for call in allowed_calls(request)},
            unlisted="ask",
            folders=_patterns((request.folder, *request.readable, *request.writable)),
            # --prompt is ignored beside --session, so the plugin sends it.
            resumed=session and {"session": session, "prompt": write_private(request.folder, "resumed.md", prompt)},
        )
        return Launch(argv if session else [*argv, f"--prompt={prompt}"], env)

    def launch_headless(self, job: Job) -> Launch:
        env = _environment(
            hooked=False,
            commands={"gh pr merge *": "deny", "git merge *": "deny"},
            unlisted="allow" if job.permissions == "auto" else "deny",  # nobody could be asked
            folders=_patterns(job.readable),
        )
        return Launch(["opencode", "run", "--format", "json", *_options(job.model, job.permissions)], env)

    def read_headless(self, stdout: str) -> Said:
        text, tokens, cost = "", 0, 0.0
        error: str | None = "its turn did not end"
        for event in map(json.loads, stdout.removesuffix("\n").split("\n")):
            match event:
                case {"type": "text", "part": {"text": said}}:
                    text = said
                case {"type": "step_finish", "part": part}:
                    tokens, cost = tokens + part["tokens"].get("total", 0), cost + part["cost"]
                    error = "it stopped at a call that needs permission" if part["reason"] == "tool-calls" else None
                case {"type": "error", "error": failure}:
                    error = failure.get("data", {}).get("message") or failure["name"]
        return Said(text, tokens, cost, error)


def _options(model: str | None, permissions: str | None) -> list[str]:
    return [*flag("--model", model), *(["--auto"] if permissions == "auto" else [])]


def _patterns(folders: Iterable[str]) -> dict[str, str]:
    return {f"{folder}/*": "allow" for folder in folders}


def _environment(**settings: object) -> dict[str, str]:
    """Adds the plugin to whatever the caller's environment already configures."""
    try:
        configured = dict(json.loads(os.environ.get(_CONFIGURATION) or "{}"))
    except (ValueError, TypeError) as error:
        raise UserError(f"${_CONFIGURATION} is not a plain JSON object: {error}.", exit_code=BAD_USAGE) from error
    plugins = [plugin for plugin in configured.get("plugin", []) if plugin != _PLUGIN]
    return {
        _CONFIGURATION: json.dumps({**configured, "plugin": [*plugins, _PLUGIN]}),
        _PLUGIN_SETTINGS: json.dumps(settings, ensure_ascii=False),
    }


@cache
def _models() -> list[str]:
    listed = run_captured(["opencode", "models"], os.getcwd(), timeout=120)
    if not listed.ok:
        raise UserError(f"`opencode models` {listed.failure()}")
    return listed.stdout.split()


BACKEND = OpenCode()
