"""One global budget: granted slots never exceed the pool, nor a lane's allocation."""

from collections.abc import Callable

from engine.conduct.rules import events
from engine.conduct.rules.effects import DeliverAnswer, Effects, Reply, WithdrawGate
from engine.conduct.rules.state import Ask, Lane, Run


def next_ticket(run: Run) -> int:
    run.tickets += 1
    return run.tickets


def admission_asked(run: Run, lane: Lane, event: events.AdmissionAsked) -> Effects:
    lane.engaged = True
    run.asks.append(Ask(next_ticket(run), lane.fleet, request=event.request))
    yield from ()


def slot_asked(run: Run, lane: Lane, event: events.SlotAsked) -> Effects:
    lane.engaged = True
    run.asks.append(Ask(next_ticket(run), lane.fleet, event.key, event.watched, event.request))
    yield from ()


def released(run: Run, lane: Lane, _: events.Released) -> Effects:
    return_unused_slots(lane)
    yield from drop_asks(run, lane, "The lane released its slots.", lambda ask: not ask.key and not ask.gate)


def work_ended(run: Run, event: events.WorkEnded) -> Effects:
    lane = run.lanes[event.fleet]
    lane.work = [work for work in lane.work if work.key != event.key]
    yield from drop_asks(run, lane, "The request was withdrawn.", lambda ask: ask.key == event.key)


def return_unused_slots(lane: Lane) -> None:
    """A slot with work in it lasts until that work exits."""
    lane.admission = None


def drop_asks(run: Run, lane: Lane, why: str, which: Callable[[Ask], bool] = lambda _: True) -> Effects:
    for ask in [ask for ask in run.asks if ask.fleet == lane.fleet and which(ask)]:
        run.asks.remove(ask)
        if ask.request:
            yield Reply(ask.request, why)
        if ask.gate:
            yield WithdrawGate(ask.gate)


def grant_first_come_first_served(run: Run) -> Effects:
    oldest: Ask | None = None
    free = run.pool - run.slots
    for ask in list(run.asks):
        lane = run.lanes[ask.fleet]
        if lane.parked or exceeds_allocation(lane, ask):
            continue  # it waits for its own lane, not for the pool
        need = slots_needed(lane, ask)
        if need > free or (oldest and need and could_starve(run, oldest, need)):
            oldest = oldest or ask
            continue
        free -= need
        yield from grant(run, lane, ask)


def exceeds_allocation(lane: Lane, ask: Ask) -> bool:
    return bool(ask.key) and len(lane.work) >= lane.concurrency


def slots_needed(lane: Lane, ask: Ask) -> int:
    """Work runs in a slot that its lane already holds, if one is unused."""
    if not ask.key:
        return lane.concurrency - lane.slots
    return 0 if lane.admission else 1


def could_starve(run: Run, oldest: Ask, need: int) -> bool:
    """Whether those who pass `oldest` could keep it waiting even after all who came before it are done."""
    passed = sum(_held_since(lane, oldest.ticket) for lane in run.lanes.values())
    wanted = 1 if oldest.key else run.lanes[oldest.fleet].concurrency
    return passed + need + wanted > run.pool


def grant(run: Run, lane: Lane, ask: Ask) -> Effects:
    run.asks.remove(ask)
    if ask.key:
        lane.work.append(ask)
    else:
        lane.admission = lane.admission or ask
    lane.begun = True
    lane.peak_slots = max(lane.peak_slots, lane.slots)
    if ask.request:
        yield Reply(ask.request)
    if ask.gate:
        yield DeliverAnswer(ask.gate, lane.concurrency)


def _held_since(lane: Lane, ticket: int) -> int:
    if lane.admission:
        return lane.concurrency if lane.admission.ticket > ticket else 0
    return sum(work.ticket > ticket for work in lane.work)
