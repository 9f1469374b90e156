"""What an agent's host calls on every step. Standard library only, and as quick as a poll."""

from engine.crew.registry import Member, crew_topic
from engine.errors import UserError
from engine.hosts.agents import notes
from engine.hosts.agents.dialects import Event, Json, Tool
from engine.lane.hooks import guard, idling, subagents
from engine.lane.hooks.state import note_state
from engine.lane.identity import current_lane
from engine.store.database import Store

PATIENCE_S = 3600.0
"""How long a call is held for a slot or an answer. The host's own time-out, which lets it go ahead, is far longer."""


def handle(store: Store, member: Member, event: Event) -> Json | None:
    """Record what `event` says of the host's state, and return our reply to it, if we have one."""
    with notes.editing(member.folder) as noted:
        before = noted.reading()
        freed = subagents.freed_by(event, noted)
        reason = idling.reason_to_go_on(store, member, event, noted) if event.name == "Stop" else None
        if not reason:
            note_state(event, noted)
    if noted.reading() != before:
        store.ring(crew_topic(member.crew))
    subagents.give_back(store, freed)
    if reason:
        return event.go_on(reason)
    try:
        return _decide(store, member, event, noted) if event.name == "PreToolUse" else None
    except UserError as error:
        return event.deny(str(error))


def _decide(store: Store, member: Member, event: Event, noted: notes.Notes) -> Json | None:
    if event.tool is Tool.SHELL:
        if guard.is_only_a_call(event.subject, noted.allowed):
            return event.allow()  # Claude Code's rules give up on a heredoc that holds JSON, and would ask
        guard.check(store, member, event.subject, may_merge=noted.may_merge)
    elif member.lane and event.tool is Tool.QUESTION:
        from engine.lane.hooks.questions import ask_as_gates

        return ask_as_gates(store, current_lane(store), event, PATIENCE_S)
    elif member.lane and subagents.needs_a_slot(event, noted):
        subagents.await_slot(store, current_lane(store), event, PATIENCE_S)
    return None
