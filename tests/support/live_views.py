"""Hand-made views of a run in its dispatch phase."""

from engine.conduct.view import FeedLine, GateItem, GateView
from tests.support import views
from tests.support.console import NOW


def changed(view, **changes):
    return type(view)(**dict(view) | changes)


def with_lane(view, name, /, **changes):
    return changed(view, lanes=[changed(lane, **changes) if lane.fleet == name else lane for lane in view.lanes])


def at_work(fleets=None):
    """By default todos, lint and typos are at work, and format and land are to come."""
    fleets = fleets or views.small()
    view = views.running(views.confirming(fleets, max_fleets=max(8, len(fleets))), director=1)
    for number, lane in enumerate(view.lanes):
        view = with_lane(view, lane.fleet, member=number + 2) if lane.started_at else view
    events = [(None, "Wave 2 starts"), ("lint", "is at gate 1"), ("lint", "gate 1 answered")]
    feed = [FeedLine(id=n, at=NOW - 700 + n, fleet=fleet, text=text) for n, (fleet, text) in enumerate(events)]
    return changed(view, feed=feed)


def ended(view, name, **changes):
    ending = {"state": "finished", "verdict": "verified", "reason": "Every check passed.", "ended_at": NOW - 100}
    return with_lane(view, name, **ending | {"pane": None, "needs_you": None} | changes)


def items(number, **more):
    return [GateItem(id=f"item-{n}", label=f"Mend part {n}", **more) for n in range(1, number + 1)]


def with_gate(view, id, fleet, **changes):
    """A gate in the open round, with two options and three items unless told otherwise."""
    fields = {"id": id, "fleet": fleet, "wave": 2, "round": 1, "kind": "gate", "parked": False, "concurrency": 2}
    words = {"text": f"What shall {fleet} take on?", "options": ["approve", "skip"], "items": items(3)}
    gate = GateView(**fields | words | changes)
    awaits = gate.round and not gate.parked
    view = with_lane(
        view,
        fleet,
        state="parked" if gate.parked else "at-gate",
        needs_you=f"answer gate {id}" if awaits else None,
    )
    return changed(view, gates=[*(each for each in view.gates if each.id != id), gate])
