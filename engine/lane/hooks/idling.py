"""Before an agent idles: it polls, and a lane does not go quiet with nothing to wake it."""

import shlex

from engine import environment
from engine.crew import broker
from engine.crew.registry import Member
from engine.crew.summons import summon_courier
from engine.errors import UserError
from engine.hosts.agents.dialects import Event
from engine.hosts.agents.notes import Notes
from engine.lane.identity import current_lane
from engine.store.database import Store
from engine.text import count


def reason_to_go_on(store: Store, member: Member, event: Event, noted: Notes) -> str | None:
    """Why the turn must not end yet. Each reason is given once, so an agent that ignores it still idles."""
    if not event.is_own():
        return None
    summon_courier(store, member.crew)  # one started from inside a sandbox died with it
    program = shlex.quote(environment.executable())
    if waiting := broker.inbox(store, member, after=noted.reminded_of):
        noted.reminded_of = waiting[-1].id
        return f"Fleet Command: {count(len(waiting), 'message')} unacknowledged. Run {program} message poll"
    if member.lane and not (event.continued or event.background() or noted.slots) and _is_adrift(store):
        return (
            "Fleet Command: this lane is not done, and no gate stands, so nothing will wake you. The human does not "
            f"read this pane: present a question with {program} lane gate. If finished, run {program} lane done"
        )
    return None


def _is_adrift(store: Store) -> bool:
    try:
        lane = current_lane(store)
    except UserError:  # it has said done
        return False
    member = (lane.member.id,)
    assigned = "SELECT 1 FROM messages WHERE recipient = ? AND kind = 'assignment'"
    standing = "SELECT 1 FROM gates WHERE member = ? AND delivered IS NULL AND NOT withdrawn"
    return bool(store.db.execute(assigned, member).fetchone()) and not store.db.execute(standing, member).fetchone()
