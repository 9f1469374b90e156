"""Claude Code."""

import json
import shlex
from collections.abc import Iterable
from pathlib import Path

from engine.environment import executable
from engine.hosts.agents.agent import (
    HOOK_TIMEOUT_S,
    Agent,
    Job,
    Said,
    allowed_calls,
    begin,
    flag,
    session_to_resume,
    write_private,
)
from engine.hosts.agents.backend import HostState, Launch, LaunchRequest, Reading
from engine.hosts.agents.dialects import claude_folder
from engine.hosts.agents.notes import Notes

_ALIASES = ("default", "best", "fable", "opus", "opusplan", "sonnet", "haiku")
_EFFORTS = ("low", "medium", "high", "xhigh", "max")
_EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "PostToolUseFailure"),
    *("PostToolBatch", "Stop", "StopFailure", "SubagentStop"),
)
_STATUSES = {"idle": HostState.IDLE, "shell": HostState.IDLE, "waiting": HostState.DIALOG}
_MERGES = ["Bash(gh pr merge *)", "Bash(git merge *)"]
# Inherited from a Director that is itself Claude Code, these make the member a child session, which cannot be resumed.
_PARENT_SESSION = (
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_EFFORT", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"),
    *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN"),
)
_PROGRAM = ["env", *(part for name in _PARENT_SESSION for part in ("-u", name)), "claude"]


class Claude(Agent):
    name = "claude"
    title = "Claude Code"
    package = "@anthropic-ai/claude-code"
    permission_modes = ("manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions")
    project_skills = ".claude/skills"

    def user_skills(self) -> Path:
        return Path(claude_folder(), "skills")

    def validate_model(self, model: str | None, effort: str | None) -> None:
        self.require("effort", effort, _EFFORTS)
        if model and model.isalpha():  # a full name depends on the account or gateway, and only that can refuse it
            self.require("model", model, _ALIASES)

    def launch(self, request: LaunchRequest) -> Launch:
        hook = {"type": "command", "command": f"{shlex.quote(executable())} hook claude", "timeout": HOOK_TIMEOUT_S}
        # A workflow starts its agents without the hook that makes each wait for a slot.
        denied = ([] if request.may_merge else _MERGES) + (["Workflow"] if request.lane else [])
        settings = {
            "hooks": {event: [{"hooks": [hook]}] for event in _EVENTS},
            "disableAllHooks": False,
            "permissions": {
                "allow": [f"Bash({call} *)" for call in allowed_calls(request)]
                + _reading((request.folder, *request.readable)),
                "deny": denied,
                "additionalDirectories": request.writable,
            },
        }
        argv = [
            *_PROGRAM,
            *("--settings", write_private(request.folder, "settings.json", json.dumps(settings))),
            f"--name={request.name}",
            *flag("--model", request.model),
            *flag("--effort", request.effort),
            *flag("--permission-mode", request.permissions),
            *flag("--resume", session_to_resume(request)),
        ]
        return Launch([*argv, "--", begin(request)], {})

    def correct(self, noted: Notes) -> Reading:
        """No hook fires when a dialog is answered or a turn interrupted, but the session's status file changes."""
        hooked = noted.reading()
        try:
            with open(noted.status_file or "", encoding="utf-8") as file:
                status = json.load(file)
            state, since = _STATUSES.get(status["status"], HostState.BUSY), status["statusUpdatedAt"] / 1000
        except FileNotFoundError:
            return hooked
        except (ValueError, KeyError):  # caught in mid-write
            return hooked if hooked.state is HostState.DIALOG else Reading(HostState.BUSY)
        if state is HostState.DIALOG:
            return hooked if noted.dialogs else Reading(state, status.get("waitingFor", "a dialog is open"))
        if noted.dialogs and noted.changed_at > since:
            return hooked
        if noted.failure and state is HostState.IDLE:
            return Reading(HostState.DIALOG, noted.failure)
        return Reading(state)

    def launch_headless(self, job: Job) -> Launch:
        settings = {"permissions": {"allow": _reading(job.readable), "deny": [*_MERGES, "Agent", "Workflow"]}}
        argv = [
            *_PROGRAM,
            *("--print", "--output-format", "json", "--no-session-persistence"),
            *("--settings", write_private(job.folder, "settings.json", json.dumps(settings))),
            *("--permission-mode", "acceptEdits" if job.permissions in (None, "manual") else str(job.permissions)),
            *flag("--model", job.model),
            *flag("--effort", job.effort),
            *flag("--json-schema", job.schema),
        ]
        return Launch(argv, {})

    def read_headless(self, stdout: str) -> Said:
        printed = json.loads(stdout)
        result = printed[-1] if isinstance(printed, list) else printed  # a list under the `verbose` setting
        text = json.dumps(result["structured_output"]) if "structured_output" in result else result.get("result", "")
        tokens = sum(count for name, count in result["usage"].items() if name.endswith("put_tokens"))
        error = (text or result["subtype"]) if result["is_error"] else None
        return Said(text, tokens, result.get("total_cost_usd"), error)


def _reading(folders: Iterable[str]) -> list[str]:
    return [f"Read(/{folder}/**)" for folder in folders]


BACKEND = Claude()
