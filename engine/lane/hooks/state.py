"""The host's state, as its hooks tell it."""

from engine.environment import redact
from engine.hosts.agents.backend import HostState
from engine.hosts.agents.dialects import Event
from engine.hosts.agents.notes import Notes
from engine.text import one_line

# `Busy` and `Idle` come from our OpenCode plugin.
_STATE_AFTER = {
    **dict.fromkeys(("UserPromptSubmit", "PreToolUse", "Busy"), HostState.BUSY),
    **dict.fromkeys(("Stop", "StopFailure", "Interrupt", "Idle"), HostState.IDLE),
}
_RECOVERIES = ("UserPromptSubmit", "PreToolUse", "Busy", "Stop")
_END_THE_CALL = ("PostToolUse", "PostToolUseFailure")
_END_THE_CALLERS_CALLS = ("PostToolBatch", "Stop", "StopFailure", "Interrupt", "SubagentStop")
_END_ALL_CALLS = ("UserPromptSubmit", "Idle")
_LONGEST_DETAIL = 200


def note_state(event: Event, noted: Notes) -> None:
    _note_dialogs(event, noted)
    if not event.is_own():
        return
    if event.session:
        noted.session, noted.transcript, noted.status_file = event.session, event.transcript, event.status_file()
    noted.state = _STATE_AFTER.get(event.name, noted.state)
    if event.name == "StopFailure":
        noted.failure = _detail(event.failure)
    elif event.name in _RECOVERIES:
        noted.failure = ""


def _note_dialogs(event: Event, noted: Notes) -> None:
    """Each by itself: a subagent's dialog stays up while the member's own turn goes on, or ends."""
    if event.name == "PermissionRequest":
        noted.dialogs[event.dialog()] = _detail(f"permission for {event.tool_name} {event.subject}")
    elif event.name in _END_THE_CALL:
        noted.dialogs.pop(event.dialog(), None)
    elif event.name in _END_THE_CALLERS_CALLS:
        noted.dialogs = {key: asks for key, asks in noted.dialogs.items() if not key.startswith(f"{event.subagent} ")}
    elif event.name in _END_ALL_CALLS and event.is_own():
        noted.dialogs = {}


def _detail(text: str) -> str:
    return one_line(redact(text).strip()[:_LONGEST_DETAIL])
