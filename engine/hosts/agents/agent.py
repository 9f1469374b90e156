"""What the coding agents have in common."""

import os
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from engine.environment import executable, redact
from engine.errors import BAD_USAGE, UserError, nearest
from engine.hosts.agents import notes
from engine.hosts.agents.backend import HostState, Launch, LaunchRequest, Reading, ShellMode

MEMBER_CALLS = ("member ready", "message send", "message poll", "message ack")
LANE_CALLS = tuple(f"lane {call}" for call in ("gate", "park", "admit", "release", "handoff", "filing", "done"))
HOOK_TIMEOUT_S = 86_400
"""A held hook gives up before this, as a host goes ahead when its own time-out strikes."""

_LONGEST_ARGUMENT = 100_000  # the kernel's limit is 128 KiB


class Job(NamedTuple):
    """A headless run. Its prompt comes on stdin."""

    folder: str
    """For its files; removed afterwards."""
    model: str | None
    effort: str | None
    permissions: str | None
    schema: str | None
    readable: Sequence[str]


class Said(NamedTuple):
    """What a headless run printed."""

    text: str = ""
    tokens: int | None = None
    cost_usd: float | None = None
    error: str | None = None


class Agent(ABC):
    """A `Backend` whose hooks report to the member's folder, and that can also run headless."""

    name: str
    is_agent = True
    title: ClassVar[str]
    package: ClassVar[str]
    permission_modes: ClassVar[Sequence[str]]
    project_skills: ClassVar[str]
    """Where it looks for skills, from a repository's root."""

    def validate(self, model: str | None, effort: str | None, permissions: str | None) -> None:
        if not shutil.which(self.name):
            raise UserError(f"{self.title} is not installed.", f"Install it with: npm install -g {self.package}")
        self.require("permissions", permissions, self.permission_modes)
        if model is not None and (model.split() != [model] or model.startswith("-")):
            raise UserError(f"{model!r} is not a model's name.", exit_code=BAD_USAGE)
        self.validate_model(model, effort)

    def require(self, what: str, value: str | None, valid: Sequence[str]) -> None:
        if value is not None and value not in valid:
            cause = f"{self.title} does not take the {what} {value!r}."
            raise UserError(cause, nearest(value, list(valid)), exit_code=BAD_USAGE)

    def read_state(self, folder: str) -> Reading:
        noted = notes.read(folder)
        if noted.state == HostState.STARTING and not noted.dialogs:
            return Reading(HostState.STARTING, f"{self.title} has not begun: it may be at a trust or sign-in dialog")
        return self.correct(noted)

    def correct(self, noted: notes.Notes) -> Reading:
        """The hooks' word, corrected for what the host does without firing one."""
        return noted.reading()

    def shell_mode(self, command: str) -> ShellMode:
        return ShellMode("!", command)

    @abstractmethod
    def user_skills(self) -> Path: ...

    @abstractmethod
    def validate_model(self, model: str | None, effort: str | None) -> None: ...

    @abstractmethod
    def launch(self, request: LaunchRequest) -> Launch: ...

    @abstractmethod
    def launch_headless(self, job: Job) -> Launch: ...

    @abstractmethod
    def read_headless(self, stdout: str) -> Said: ...


def allowed_calls(request: LaunchRequest) -> list[str]:
    """The command prefixes that run unasked. None of them runs another command or answers a gate."""
    calls = MEMBER_CALLS + (LANE_CALLS if request.lane else ())
    return [f"{shlex.quote(executable())} {call}" for call in calls]


def begin(request: LaunchRequest) -> str:
    """Start the member's notes, and return its opening prompt in a form that is safe as one argument."""
    with notes.editing(request.folder) as noted:
        noted.may_merge, noted.allowed = request.may_merge, allowed_calls(request)
    prompt = request.prompt
    if len(prompt.encode()) <= _LONGEST_ARGUMENT and "\0" not in prompt and redact(prompt) == prompt:
        return prompt
    path = write_private(request.folder, "instructions.md", prompt)
    return f"Your instructions are in the file {path}. Read all of it, then follow them."


def session_to_resume(request: LaunchRequest) -> str | None:
    """None if the crashed member never began a conversation."""
    if not request.resume_from:
        return None
    noted = notes.read(request.resume_from)
    return noted.session if not noted.transcript or os.path.exists(noted.transcript) else None


def write_private(folder: str, name: str, text: str) -> str:
    path = os.path.join(folder, name)
    with open(path, "w", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(text)
    return path


def flag(name: str, value: str | None) -> list[str]:
    return [name, value] if value else []
