"""Wave by wave: starting, ending, the wall clock, and stopping."""

from collections.abc import Callable

from engine.conduct.rules import events
from engine.conduct.rules.effects import AuditMerges, Effects, Note, Notify, Reprobe, WriteReport
from engine.conduct.rules.gates import wants_to_rejoin
from engine.conduct.rules.lanes import call_off, end, launch
from engine.conduct.rules.order import held_back_by
from engine.conduct.rules.state import Lane, Phase, Progress, Run
from engine.config.model import Stage
from engine.errors import UserError
from engine.plan.model import Reason
from engine.verify.model import Ending, Verdict


def start_lanes_of_the_wave(run: Run, now: float) -> Effects:
    """Together, holding no slot; but never beside a partner's leftover work."""
    for lane in run.lanes.values():
        if _is_due(run, lane) and not held_back_by(run, lane):
            lane.started_at = now
            lane.ran_without = [fleet for fleet in lane.after if _gave_nothing(run.lanes[fleet])]
            if lane.reprobe:
                lane.move(Progress.REPROBING)
                yield Reprobe(lane.fleet)
            else:
                yield from launch(lane)


def wave_has_ended(run: Run) -> bool:
    """Each lane has been verified or is parked. One whose parked gate was answered has joined the wave."""
    return not any(lane.underway or _is_due(run, lane) or wants_to_rejoin(run, lane) for lane in run.lanes.values())


def cross_the_boundary(run: Run, now: float, attended: Callable[[], bool]) -> Effects:
    """Audit; read the wall clock; give parked lanes their last call; then start the next wave or report."""
    if not wave_has_ended(run):
        run.audited = False
        return
    if run.auditing or run.reporting or (run.phase is Phase.HALTED and not run.stopping):
        return
    if not run.audited and run.wave is not None:
        run.auditing = run.audited = True
        yield AuditMerges()
        return
    yield from read_the_wall_clock(run, now)
    upcoming = min(_pending(run), key=lambda lane: lane.wave, default=None)
    if (not upcoming or upcoming.stage is Stage.LAND) and _parked(run):
        yield from last_call(run) if run.last_call or attended() else close_parked_lanes(run)
    elif upcoming:
        run.wave = upcoming.wave
        yield Note(f"Wave {run.wave} starts")
    else:
        run.reporting = True
        yield WriteReport()


def read_the_wall_clock(run: Run, now: float) -> Effects:
    """Past it no wave starts, and no lane is killed."""
    if run.wave is not None and now > run.deadline:
        for lane in _pending(run):
            yield from call_off(lane, Reason.WALL_CLOCK, "the wall clock ran out before its wave")


def last_call(run: Run) -> Effects:
    if not run.last_call:
        run.last_call = True
        yield Note("Last call: answer the parked lanes, or proceed without them")
        yield Notify("Last call for the parked lanes")


def proceed(run: Run, _: events.Proceed) -> Effects:
    if not run.last_call:
        raise UserError("The run is not waiting for its parked lanes.")
    yield from close_parked_lanes(run)


def close_parked_lanes(run: Run) -> Effects:
    run.last_call = False
    for lane in _parked(run):
        yield from end(run, lane, Ending.PARKED, "was still parked when its time to be answered ran out")


def stop(run: Run, event: events.Stop) -> Effects:
    if run.phase is Phase.DONE:
        raise UserError("The run has already ended.")
    run.stopping, run.last_call = True, False
    yield Note("The operator stopped the run")
    for lane in run.lanes.values():
        yield from call_off(lane, Reason.STOPPED, "the run was stopped before its wave")
        if event.now and lane.live:
            yield from end(run, lane, Ending.PARKED, "closed by `stop --now`")


def wind_down(run: Run) -> Effects:
    """After `stop`, only lanes that have begun work go on; under a halt they could not, as it grants nothing."""
    for lane in run.lanes.values():
        can_finish = lane.begun and (not lane.parked or wants_to_rejoin(run, lane))
        if lane.live and (not can_finish or run.phase is Phase.HALTED):
            yield from end(run, lane, Ending.PARKED, "parked by `stop`")


def reported(run: Run, _: events.Reported) -> Effects:
    run.phase = Phase.DONE
    yield Note("The report is written")


def _is_due(run: Run, lane: Lane) -> bool:
    return lane.progress is Progress.PENDING and lane.wave == run.wave


def _pending(run: Run) -> list[Lane]:
    return [lane for lane in run.lanes.values() if lane.progress is Progress.PENDING]


def _parked(run: Run) -> list[Lane]:
    return [lane for lane in run.lanes.values() if lane.parked]


def _gave_nothing(lane: Lane) -> bool:
    return lane.verdict not in (Verdict.VERIFIED, Verdict.QUIET)
