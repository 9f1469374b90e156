"""A lane's life, from launch to verdict. One pass: no lane is run again by itself."""

from engine.conduct.rules import events
from engine.conduct.rules.effects import (
    BuildAssignment,
    Close,
    Effects,
    Launch,
    Note,
    Notify,
    SendAssignment,
    Verify,
)
from engine.conduct.rules.gates import withdraw_gates
from engine.conduct.rules.halting import halt_on
from engine.conduct.rules.slots import drop_asks, return_unused_slots
from engine.conduct.rules.state import Lane, Phase, Progress, Run
from engine.errors import UserError
from engine.plan.model import Exclusion, Reason
from engine.text import count
from engine.verify.model import Ending, Verdict

_EXCERPT = 300


def launch(lane: Lane, replaces: int | None = None) -> Effects:
    lane.move(Progress.LAUNCHING)
    yield Launch(lane.fleet, lane.concurrency, replaces)


def skip(lane: Lane, why: Exclusion) -> Effects:
    lane.move(Progress.SKIPPED)
    lane.skipped, lane.verdict, lane.reason = why, Verdict.UNSCHEDULED, why.detail
    yield Note(f"will not run: {why.detail}", lane.fleet)


def reprobed(run: Run, event: events.Reprobed) -> Effects:
    lane = run.lanes[event.fleet]
    why = lane.skipped or event.skip
    yield from skip(lane, why) if why else launch(lane)


def call_off(lane: Lane, reason: Reason, detail: str) -> Effects:
    """Skip a lane that has not been launched; one that is being probed again goes when its probe returns."""
    why = Exclusion(fleet=lane.fleet, reason=reason, detail=detail)
    if lane.progress is Progress.PENDING:
        yield from skip(lane, why)
    elif lane.progress is Progress.REPROBING:
        lane.skipped = why


def launched(run: Run, event: events.Launched) -> Effects:
    lane = run.lanes[event.fleet]
    lane.move(Progress.RUNNING)
    lane.member = event.member or lane.member
    if event.member:
        yield Note("started", lane.fleet)
    else:
        yield from end(run, lane, Ending.EXITED, f"could not be started: {event.failure}")


def said_ready(_: Run, lane: Lane, event: events.SaidReady) -> Effects:
    """The assignment arrives only after ready."""
    if not lane.ready:
        lane.ready, lane.member, lane.trouble = True, event.member, None
        lane.assignments_owed += 1
        yield BuildAssignment(lane.fleet)


def assignment_built(run: Run, event: events.AssignmentBuilt) -> Effects:
    lane = run.lanes[event.fleet]
    lane.assignments_owed -= 1
    if lane.live and lane.ready and lane.member:
        yield SendAssignment(lane.fleet, lane.member, event.text)


def recorded(_: Run, lane: Lane, event: events.Recorded) -> Effects:
    lane.done_without_slot |= event.done and not lane.peak_slots
    yield Note(f"{event.item[:_EXCERPT]}: {event.status}", lane.fleet)


def filed(_: Run, lane: Lane, event: events.Filed) -> Effects:
    yield Note(f"raised {count(event.filings, 'filing')}", lane.fleet)


def wrote_to_director(_: Run, lane: Lane, event: events.WroteToDirector) -> Effects:
    lane.asked = f"says: {event.text[:_EXCERPT]}"
    yield Note(f"says: {event.text}", lane.fleet)
    yield Notify(f"{lane.fleet} wrote to you")


def troubled(_: Run, lane: Lane, event: events.Troubled) -> Effects:
    """Trouble only ever calls the human. Neither a time-out nor screen text finishes, fails or kills a lane."""
    is_news = event.trouble and event.trouble != lane.trouble
    lane.trouble = event.trouble
    if is_news:
        yield Note(f"needs you: {event.trouble}", lane.fleet)
        yield Notify(f"{lane.fleet} needs you")


def overstepped(_: Run, event: events.Overstepped) -> Effects:
    yield Note(f"tried the operator's `{event.command}` and was refused", event.fleet)


def said_done(run: Run, lane: Lane, event: events.SaidDone) -> Effects:
    yield from end(run, lane, Ending.QUIET if event.quiet else Ending.DONE, "")


def exited(run: Run, lane: Lane, event: events.Exited) -> Effects:
    yield from end(run, lane, Ending.EXITED, event.detail)


def end(run: Run, lane: Lane, ending: Ending, detail: str) -> Effects:
    if not lane.ending:
        lane.ending, lane.ending_detail = ending, detail
        yield from _let_go(run, lane, "The lane has ended.")
        yield Note(detail or "said done", lane.fleet)


def close_ended_lanes(run: Run, now: float) -> Effects:
    """Only once its launch has returned, so that a launch done again after a crash finds its member."""
    for lane in run.lanes.values():
        if lane.ending and lane.progress is Progress.RUNNING:
            lane.move(Progress.CLOSING)
            lane.ended_at = now
            yield Close(lane.fleet, graceful=lane.ending in (Ending.DONE, Ending.QUIET))


def closed(run: Run, event: events.Closed) -> Effects:
    lane = run.lanes[event.fleet]
    lane.move(Progress.VERIFYING)
    lane.work = [work for work in lane.work if work.watched and lane.ending is not Ending.ABANDONED]
    yield Verify(lane.fleet)


def verified(run: Run, event: events.Verified) -> Effects:
    lane = run.lanes[event.judgement.fleet]
    lane.move(Progress.VERIFIED)
    lane.verdict, lane.reason = event.judgement.verdict, event.judgement.reason
    yield Note(f"{lane.verdict}: {lane.reason}", lane.fleet)
    yield from halt_on(run, event.violations)


def abandon(run: Run, event: events.Abandon) -> Effects:
    lane = run.lane_named(event.fleet)
    if lane.live:
        yield from end(run, lane, Ending.ABANDONED, "abandoned by the operator")
    elif lane.work:
        lane.work = []
        yield Note("the slots of its leftover work were freed", lane.fleet)
    elif lane.progress in (Progress.PENDING, Progress.REPROBING):
        yield from call_off(lane, Reason.STOPPED, "abandoned before it started")
    else:
        raise UserError(f"{lane.fleet} has already ended.")


def replace(run: Run, event: events.Replace) -> Effects:
    """A new member under the same authorization. Its open gates go with the old one."""
    lane = run.lane_named(event.fleet)
    if not (lane.live and lane.progress is Progress.RUNNING and lane.member):
        raise UserError(f"{lane.fleet} has no running member to replace.")
    if lane.parked or run.phase is Phase.HALTED:
        raise UserError(f"{lane.fleet} cannot be restarted while {'it is parked' if lane.parked else 'halted'}.")
    yield from _let_go(run, lane, "The member was replaced.")
    lane.work = [work for work in lane.work if work.watched]
    old, lane.member, lane.ready = lane.member, None, False
    lane.retired.append(old)
    yield Note("its member is being replaced", lane.fleet)
    yield from launch(lane, replaces=old)


def _let_go(run: Run, lane: Lane, why: str) -> Effects:
    return_unused_slots(lane)
    lane.trouble = lane.asked = None
    yield from drop_asks(run, lane, why)
    yield from withdraw_gates(run, lane)
