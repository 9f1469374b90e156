"""The budget as a mechanism: a lane's subagent runs only in a slot. One that it starts in turn shares that slot."""

from contextlib import suppress

from engine.errors import UserError
from engine.hosts.agents import notes
from engine.hosts.agents.dialects import Event, Tool
from engine.hosts.agents.notes import Notes
from engine.lane import slots
from engine.lane.identity import Lane, current_lane
from engine.store.database import Store

_NO_LAUNCH_IS_UNDER_WAY = ("PostToolBatch", "UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "Idle")


def needs_a_slot(event: Event, noted: Notes) -> bool:
    if event.tool is Tool.WAKE:
        return event.is_own() and event.target() in set(noted.launched) - set(noted.slots.values())
    return event.is_own() and event.tool is Tool.LAUNCH


def await_slot(store: Store, lane: Lane, event: Event, wait: float) -> None:
    """Return once the call holds a slot. Raises UserError if none comes in time."""
    with notes.editing(lane.member.folder) as noted:
        noted.slots[event.call] = None  # beforehand, so that it is returned even if the host kills us
        if event.tool is Tool.WAKE:
            noted.ended = [subagent for subagent in noted.ended if subagent != event.target()]
    if not slots.take(store, lane, _key(lane, event.call), wait):
        raise UserError(
            f"No slot came free: this lane may run {lane.concurrency} at once, from a pool that others share.",
            "Wait for a subagent to finish, or stop one that has failed, then try again.",
        )


def freed_by(event: Event, noted: Notes) -> list[str]:
    """Strike from the notes the calls whose slots `event` shows to be empty, and return them."""
    if not noted.slots:
        return []
    failed = _failed_launches(event, noted)
    noted.ended += [subagent for subagent in _ended(event, noted) if subagent and subagent not in noted.ended]
    freed = [call for call, subagent in noted.slots.items() if call in failed or subagent in noted.ended]
    noted.slots = {call: subagent for call, subagent in noted.slots.items() if call not in freed}
    return freed


def give_back(store: Store, calls: list[str]) -> None:
    if calls:
        with suppress(UserError):  # the lane has ended, which returned all its slots
            lane = current_lane(store)
            for call in calls:
                slots.give_back(store, lane, _key(lane, call))


def _failed_launches(event: Event, noted: Notes) -> list[str]:
    """The calls that left no subagent running. A denied one fires no hook of its own, so it shows only later."""
    if event.call in noted.slots and event.name in ("PostToolUse", "PostToolUseFailure"):
        if not (subagent := event.left_running()):
            return [event.call]
        noted.slots[event.call] = subagent
        noted.launched.append(subagent)
        return []
    later = event.name in _NO_LAUNCH_IS_UNDER_WAY or (event.name == "PreToolUse" and event.launches_in_turn)
    return [call for call, subagent in noted.slots.items() if not subagent] if later and event.is_own() else []


def _ended(event: Event, noted: Notes) -> list[str | None]:
    if event.subagent and event.name in ("SubagentStop", "StopFailure"):
        return [event.stopped()]
    if event.tool is Tool.KILL and event.name == "PostToolUse":
        return [event.target()]
    if event.name == "Stop" and (running := event.background()) is not None:
        return [subagent for subagent in noted.slots.values() if subagent not in running]
    return []


def _key(lane: Lane, call: str) -> str:
    return f"{lane.member.id}-{call}"
