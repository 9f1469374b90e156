"""What each host's hooks say, in one shape, and how to answer them. Standard library only."""

import json
import os
import zlib
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

Json = Mapping[str, Any]


class Tool(Enum):
    OTHER = auto()
    SHELL = auto()
    QUESTION = auto()
    LAUNCH = auto()
    """Starts a subagent."""
    WAKE = auto()
    """Gives a subagent more to do."""
    KILL = auto()


class Asked(NamedTuple):
    text: str
    options: dict[str, str]
    """Each label's description."""
    several: bool


class Event:
    """One call of a hook, in Claude Code's dialect, which the others follow."""

    tools: Mapping[str, Tool] = {
        "Bash": Tool.SHELL,
        "AskUserQuestion": Tool.QUESTION,
        "Agent": Tool.LAUNCH,
        "SendMessage": Tool.WAKE,
        "TaskStop": Tool.KILL,
    }
    launches_in_turn = False
    """Whether one launch is over, for better or worse, by the time of the next call."""

    def __init__(self, said: Json) -> None:
        self.said = said
        self.name: str = said["hook_event_name"]
        self.session: str | None = said.get("session_id")
        self.transcript: str | None = said.get("transcript_path")
        self.subagent: str | None = said.get("agent_id")
        """The caller, unless it is the member's own conversation."""
        self.tool_name: str = said.get("tool_name", "")
        self.tool = self.tools.get(self.tool_name, Tool.OTHER)
        self.call: str = said.get("tool_use_id", "")
        self.arguments: Json = said["tool_input"] if isinstance(said.get("tool_input"), dict) else {}
        self.subject = str(self.arguments.get("command") or self.arguments.get("file_path") or "")
        """The command or the file."""
        self.failure: str = said.get("last_assistant_message") or said.get("error") or "its turn failed"
        self.continued: bool = said.get("stop_hook_active", False)
        """A hook has already continued this turn."""

    def is_own(self) -> bool:
        return not self.subagent

    def status_file(self) -> str | None:
        return os.path.join(claude_folder(), "sessions", f"{os.environ.get('CLAUDE_PID')}.json")

    def dialog(self) -> str:
        """The same for a permission request and for the end of its call, which share no id."""
        return (
            f"{self.subagent} {self.said.get('dialog') or zlib.crc32(ascii((self.tool_name, self.subject)).encode())}"
        )

    def questions(self) -> list[Asked]:
        return [
            Asked(
                asked["question"],
                {option["label"]: _described(option) for option in asked.get("options", [])},
                bool(asked.get("multiSelect") or asked.get("multiple")),
            )
            for asked in self.arguments["questions"]
        ]

    def target(self) -> str:
        """The subagent that the call wakes or kills."""
        return str(self.arguments.get("to") or self.arguments.get("task_id"))

    def left_running(self) -> str | None:
        """The subagent that the finished call has set to work."""
        response = self.said.get("tool_response")
        if not isinstance(response, dict):
            return None
        return response.get("agentId") if response.get("isAsync") else response.get("resumedAgentId")

    def stopped(self) -> str | None:
        """The subagent that has ended, by the name that `left_running` gave."""
        return self.subagent

    def background(self) -> list[str] | None:
        """What goes on running after the turn; None if the host does not say."""
        tasks = self.said.get("background_tasks")
        return None if tasks is None else [task["id"] for task in tasks]

    def allow(self) -> Json | None:
        """Spare the call its dialog. The user's own `deny` and `ask` rules still hold."""
        return _decision(permissionDecision="allow")

    def deny(self, reason: str) -> Json:
        return _decision(permissionDecision="deny", permissionDecisionReason=reason)

    def answer(self, answers: Sequence[tuple[Asked, str]], note: str) -> Json:
        """Give the question tool the human's answers, in place of its dialog."""
        given = {**self.arguments, "answers": {asked.text: answer for asked, answer in answers}}
        return _decision(permissionDecision="allow", updatedInput=given, additionalContext=note)

    def go_on(self, reason: str) -> Json:
        return {"decision": "block", "reason": reason}


class _AnsweredByRefusal(Event):
    """A host whose question tool cannot be given answers, but whose model reads why a call was refused."""

    def status_file(self) -> str | None:
        return None

    def allow(self) -> Json | None:
        return None

    def answer(self, answers: Sequence[tuple[Asked, str]], note: str) -> Json:
        lines = [f"{json.dumps(asked.text, ensure_ascii=False)}: {answer}" for asked, answer in answers]
        return self.deny("\n".join(["The human answered in the console, so do not ask again.", *lines, note]))


class CodexEvent(_AnsweredByRefusal):
    tools = {
        "Bash": Tool.SHELL,
        "request_user_input_async": Tool.QUESTION,
        "collaborationspawn_agent": Tool.LAUNCH,
        "collaborationfollowup_task": Tool.WAKE,
        "collaborationinterrupt_agent": Tool.KILL,
    }
    launches_in_turn = True

    def is_own(self) -> bool:
        return super().is_own() and bool(self.transcript)  # a side conversation has none

    def questions(self) -> list[Asked]:
        return [
            Asked(asked["title"], dict.fromkeys(asked.get("options") or [], ""), False)
            for asked in self.arguments["questions"]
        ]

    def target(self) -> str:
        return os.path.join("/root", self.arguments.get("target") or self.arguments["task_name"])

    def left_running(self) -> str | None:
        return self.target()

    def stopped(self) -> str | None:
        with open(self.said["agent_transcript_path"], encoding="utf-8") as file:
            return str(json.loads(file.readline())["payload"].get("agent_path"))


class OpenCodeEvent(_AnsweredByRefusal):
    tools = {"bash": Tool.SHELL, "question": Tool.QUESTION, "task": Tool.LAUNCH}


def claude_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def _described(option: Json) -> str:
    return "\n".join(filter(None, (option.get("description"), option.get("preview"))))


def _decision(**fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


DIALECTS: dict[str, type[Event]] = {"claude": Event, "codex": CodexEvent, "opencode": OpenCodeEvent}
