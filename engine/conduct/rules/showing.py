"""How a run's state reads to the operator."""

from engine.conduct.rules.gates import wants_to_rejoin
from engine.conduct.rules.state import Lane, LaneState, Progress, Run
from engine.verify.model import Ending

_ENDED = {
    Ending.DONE: LaneState.FINISHED,
    Ending.QUIET: LaneState.FINISHED,
    Ending.EXITED: LaneState.DEAD,
    Ending.ABANDONED: LaneState.DEAD,
    Ending.PARKED: LaneState.PARKED,
}


def shown(run: Run) -> dict[str, object]:
    """The rules' part of a `RunView`, as JSON."""
    states = lane_states(run)
    return {
        **_fields(run, "phase", "wave", "authorized_at", "stopping", "last_call"),
        "slots_held": run.slots,
        "lanes": [
            _fields(
                lane, "fleet", "wave", "member", "slots", "concurrency", "verdict", "reason", "started_at", "ended_at"
            )
            | {"state": states[fleet], "needs_you": needs_you(run, lane)}
            for fleet, lane in run.lanes.items()
        ],
        "gates": [
            _fields(gate, "id", "fleet", "wave", "round", "parked")
            | {"kind": "fork" if gate.fork else "gate", "concurrency": run.lanes[gate.fleet].concurrency}
            for gate in run.gates
            if not gate.answered
        ],
        "violations": [violation.model_dump(mode="json") for violation in run.violations],
    }


def _fields(of: object, *names: str) -> dict[str, object]:
    return {name: getattr(of, name) for name in names}


def lane_states(run: Run) -> dict[str, LaneState]:
    at_gate = {gate.fleet for gate in run.gates if not gate.answered}
    waiting = {gate.fleet for gate in run.gates} | {ask.fleet for ask in run.asks}
    return {fleet: _state(run, lane, fleet in at_gate, fleet in waiting) for fleet, lane in run.lanes.items()}


def needs_you(run: Run, lane: Lane) -> str | None:
    if lane.ending and lane.work and lane.progress is Progress.VERIFIED:
        return "has ended, but its work still holds a slot; abandon it to free that"
    open_gates = (gate for gate in run.gates if gate.fleet == lane.fleet and gate.round and not gate.answered)
    gate = next((gate for gate in open_gates if not gate.parked or run.last_call), None)
    return lane.trouble or lane.asked or (f"answer gate {gate.id}" if gate else None)


def _state(run: Run, lane: Lane, at_gate: bool, waiting: bool) -> LaneState:
    if lane.ending:
        return _ENDED[lane.ending]
    if not lane.live:
        return LaneState.FINISHED if lane.progress is Progress.SKIPPED else LaneState.PENDING
    if lane.parked and not wants_to_rejoin(run, lane):
        return LaneState.PARKED
    if at_gate:
        return LaneState.AT_GATE
    if waiting and not lane.slots:
        return LaneState.WAITING
    return LaneState.WORKING if lane.slots or (lane.ready and lane.engaged) else LaneState.STARTING
