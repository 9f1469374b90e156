"""Which lane is calling. Standard library only."""

import json
import os
from typing import NamedTuple

from engine import environment
from engine.crew.registry import Member, caller
from engine.errors import UserError
from engine.lane import requests
from engine.store.database import Store


class Lane(NamedTuple):
    run: int
    fleet: str
    member: Member
    stage: str
    concurrency: int


def current_lane(store: Store) -> Lane:
    """The lane whose environment this is. Raises UserError anywhere else, and once it has ended."""
    if environment.PROBE in os.environ:
        raise UserError("A probe cannot make lane calls.", "Under --report-only, print the queue and exit.")
    not_a_lane = UserError("This call works only inside a lane of a run.", "Start one with `fleet-command run`.")
    if environment.LANE not in os.environ:
        raise not_a_lane
    member = caller(store)
    row = store.db.execute(
        "SELECT run, stage, concurrency FROM lanes JOIN runs ON runs.id = run WHERE crew = ? AND fleet = ?",
        (member.crew, member.name),
    ).fetchone()
    if not row:
        raise not_a_lane
    if store.db.execute("SELECT 1 FROM events WHERE member = ? AND kind = 'SaidDone'", (member.id,)).fetchone():
        raise UserError(f"{member.name} has already said `lane done`.")
    return Lane(row[0], member.name, member, row[1], row[2])


def say(store: Store, lane: Lane, kind: str, **fields: object) -> int:
    """Tell the conductor something on the lane's behalf, and return the request's id."""
    body = json.dumps({"fleet": lane.fleet, "member": lane.member.id, **fields})
    return requests.submit(store, lane.run, lane.member.id, kind, body)


def await_reply(store: Store, lane: Lane, request: int, wait: float | None) -> bool:
    return requests.await_reply(store, lane.run, lane.member.id, request, wait)
