"""The rules as one function: an event changes the run, and then whatever has become possible happens."""

from collections.abc import Callable
from typing import Any

from engine.conduct.rules import confirm, events, gates, halting, lanes, slots, waves
from engine.conduct.rules.effects import Effect, Effects, Reply, WithdrawGate
from engine.conduct.rules.state import Lane, Phase, Run

ON_EVENT: dict[type[events.Event], Callable[[Run, Any], Effects]] = {
    events.Began: confirm.began,
    events.SkipProbe: confirm.skip_probe,
    events.Probed: confirm.probed,
    events.Prepared: confirm.prepared,
    events.OpenRound: gates.open_round_early,
    events.AnswerGate: gates.answer_gate,
    events.ParkGate: gates.park_gate,
    events.Reprobed: lanes.reprobed,
    events.Launched: lanes.launched,
    events.AssignmentBuilt: lanes.assignment_built,
    events.Overstepped: lanes.overstepped,
    events.Closed: lanes.closed,
    events.Verified: lanes.verified,
    events.Abandon: lanes.abandon,
    events.Replace: lanes.replace,
    events.WorkEnded: slots.work_ended,
    events.Audited: halting.audited,
    events.MergedByMe: halting.merged_by_me,
    events.Proceed: waves.proceed,
    events.Stop: waves.stop,
    events.Reported: waves.reported,
}

ON_LANE_EVENT: dict[type[events.FromLane], Callable[[Run, Lane, Any], Effects]] = {
    events.SaidReady: lanes.said_ready,
    events.WroteToDirector: lanes.wrote_to_director,
    events.Recorded: lanes.recorded,
    events.Filed: lanes.filed,
    events.SaidDone: lanes.said_done,
    events.Exited: lanes.exited,
    events.Troubled: lanes.troubled,
    events.GatePresented: gates.gate_presented,
    events.AdmissionAsked: slots.admission_asked,
    events.SlotAsked: slots.slot_asked,
    events.Released: slots.released,
}


def step(run: Run, event: events.Event, now: float, attended: Callable[[], bool] = lambda: False) -> list[Effect]:
    """Apply `event` to `run` in place. A refusal is a UserError, and leaves `run` as it was.

    `attended` says whether a console is open, and is asked only when that matters.
    """
    return [*_apply(run, event, now), *_advance(run, now, attended)]


def _apply(run: Run, event: events.Event, now: float) -> Effects:
    if isinstance(event, events.FromLane):
        yield from _hear_lane(run, event)
    elif isinstance(event, events.Authorize):
        yield from confirm.authorize(run, event, now)
    elif type(event) is not events.Event:
        yield from ON_EVENT[type(event)](run, event)


def _hear_lane(run: Run, event: events.FromLane) -> Effects:
    lane = run.lanes[event.fleet]
    if lane.live and event.member not in lane.retired:
        if not isinstance(event, events.Troubled):
            lane.asked = None
        yield from ON_LANE_EVENT[type(event)](run, lane, event)
    elif isinstance(event, events.AdmissionAsked | events.SlotAsked):
        yield Reply(event.request, "The lane has ended.")
    elif isinstance(event, events.GatePresented):
        yield WithdrawGate(event.gate)


def _advance(run: Run, now: float, attended: Callable[[], bool]) -> Effects:
    if run.phase in (Phase.SELECT, Phase.CONFIRM):
        yield from confirm.finish_selecting(run)
    if run.phase not in (Phase.DISPATCH, Phase.HALTED) or not run.prepared:
        return
    if run.stopping:
        yield from waves.wind_down(run)
    yield from gates.open_round_when_the_wave_is_ready(run)
    yield from waves.cross_the_boundary(run, now, attended)
    yield from lanes.close_ended_lanes(run, now)
    if run.phase is Phase.DISPATCH:  # under a halt no lane starts, no slot is granted and no answer is delivered
        yield from waves.start_lanes_of_the_wave(run, now)
        yield from gates.rejoin_answered_lanes(run)
        yield from gates.release_answers(run)
        yield from slots.grant_first_come_first_served(run)
