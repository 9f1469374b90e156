"""Codex."""

import json
import os
import tomllib
from functools import cache
from pathlib import Path

from engine.environment import redact
from engine.errors import UserError
from engine.hosts.agents.agent import HOOK_TIMEOUT_S, Agent, Job, Said, begin, flag, session_to_resume, write_private
from engine.hosts.agents.backend import HostState, Launch, LaunchRequest, Reading
from engine.hosts.agents.notes import Notes
from engine.hosts.git.command import Git
from engine.hosts.process import run_captured

_EVENTS = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SubagentStop")
# Codex asks the human to review a hook whose text is new, so this text is the same for every launch.
_HOOK = """type="command",command='"$FLEET_COMMAND" hook codex'"""
_HOOKS = [
    *(f"hooks.{event}=[{{hooks=[{{{_HOOK},timeout={HOOK_TIMEOUT_S}}}]}}]" for event in _EVENTS),
    f"hooks.Interrupt=[{{hooks=[{{{_HOOK},timeout=3}}]}}]",  # the longest that it allows
]
_MODES = {
    "workspace-write": ["--sandbox", "workspace-write"],
    "approve-for-me": ["--approve-for-me"],
    "danger-full-access": ["--sandbox", "danger-full-access"],
}
_TURN_EVENTS = tuple(b'"payload":{"type":"%s"' % name for name in (b"task_started", b"task_complete", b"turn_aborted"))
_TAIL = 1 << 16


class Codex(Agent):
    name = "codex"
    title = "Codex"
    package = "@openai/codex"
    permission_modes = tuple(_MODES)
    project_skills = ".agents/skills"

    def user_skills(self) -> Path:
        return Path.home() / self.project_skills

    def validate_model(self, model: str | None, effort: str | None) -> None:
        if model is None and effort is None:
            return
        efforts, settings = _efforts_by_model(), _user_settings()
        if settings.get("model_provider", "openai") == "openai":  # another provider has models of its own
            self.require("model", model, list(efforts))
        any_effort = list(dict.fromkeys(level for levels in efforts.values() for level in levels))
        self.require("effort", effort, efforts.get(model or str(settings.get("model")), any_effort))

    def launch(self, request: LaunchRequest) -> Launch:
        session = session_to_resume(request)
        writable = [request.home, *request.writable, *(_git_folders(request.cwd) if request.lane else [])]
        argv = [
            *("codex", *(["resume"] if session else []), "--no-daemon"),
            *_options(request.model, request.effort, request.permissions),
            *(part for folder in writable for part in ("--add-dir", folder)),
            *(part for hook in _HOOKS for part in ("-c", hook)),
        ]
        return Launch([*argv, "--", *([session] if session else []), begin(request)], {})

    def correct(self, noted: Notes) -> Reading:
        """No hook fires when a turn fails or a shell command runs, but the transcript records both."""
        hooked = noted.reading()
        if not noted.transcript or not os.path.exists(noted.transcript):
            return hooked
        with open(noted.transcript, "rb") as file:
            written = os.fstat(file.fileno())
            file.seek(max(0, written.st_size - _TAIL))
            lines = file.read().split(b"\n")[1:-1]
        last = next((line for line in reversed(lines) if any(event in line for event in _TURN_EVENTS)), None)
        if not last or noted.dialogs:
            return hooked
        event = json.loads(last)["payload"]
        if event["type"] == "task_started":
            return Reading(HostState.BUSY)
        if written.st_mtime < noted.changed_at:
            return hooked
        if error := event.get("error"):
            return Reading(HostState.DIALOG, redact(error["message"]))
        return Reading(HostState.IDLE)

    def launch_headless(self, job: Job) -> Launch:
        schema = job.schema and write_private(job.folder, "schema.json", job.schema)
        options = [*_options(job.model, job.effort, job.permissions), "-c", "agents.enabled=false"]
        return Launch(["codex", "exec", "--json", "--ephemeral", *options, *flag("--output-schema", schema), "-"], {})

    def read_headless(self, stdout: str) -> Said:
        said = Said(error="its turn did not end")
        for event in map(json.loads, stdout.removesuffix("\n").split("\n")):
            match event:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                    said = said._replace(text=text)
                case {"type": "turn.completed", "usage": usage}:
                    said = said._replace(tokens=usage["input_tokens"] + usage["output_tokens"], error=None)
                case {"type": "turn.failed", "error": {"message": message}}:
                    said = said._replace(error=message)
        return said


def _options(model: str | None, effort: str | None, permissions: str | None) -> list[str]:
    return [
        *_MODES[permissions or "workspace-write"],
        *flag("--model", model),
        *flag("-c", effort and f"model_reasoning_effort={effort}"),
    ]


def _git_folders(worktree: str) -> list[str]:
    """The sandbox allows a commit in a linked worktree only if both are named."""
    return Git(worktree)("rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir").split("\n")


@cache
def _efforts_by_model() -> dict[str, list[str]]:
    listed = run_captured(["codex", "debug", "models"], os.path.expanduser("~"), timeout=60)
    if not listed.ok:
        raise UserError(f"`codex debug models` {listed.failure()}")
    models = json.loads(listed.stdout)["models"]
    return {model["slug"]: [level["effort"] for level in model["supported_reasoning_levels"]] for model in models}


def _user_settings() -> dict[str, object]:
    path = os.path.join(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"), "config.toml")
    try:
        with open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read())
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise UserError(f"{path} cannot be read: {error}.") from error


BACKEND = Codex()
