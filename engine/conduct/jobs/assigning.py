"""Assignments within a run. Nothing merges between waves, so they say what the earlier lanes left."""

from engine.conduct.assignments import as_earlier_lane, assignment_for
from engine.conduct.jobs.desk import Desk
from engine.conduct.rules import effects, events
from engine.conduct.rules.state import Run
from engine.lane.documents import Assignment, EarlierLane, Mergeable
from engine.report.merge_order import waiting_to_land
from engine.verify.model import LaneResult, Verdict


def build(desk: Desk, job: effects.BuildAssignment) -> events.AssignmentBuilt:
    return events.AssignmentBuilt(fleet=job.fleet, text=assignment(desk, job.fleet).model_dump_json())


def assignment(desk: Desk, fleet: str) -> Assignment:
    state, results = desk.state(), desk.by_fleet("result", LaneResult)
    earlier = [
        as_earlier_lane(results[name]) if name in results else EarlierLane(fleet=name, verdict=Verdict.PARKED)
        for name, lane in state.lanes.items()
        if name != fleet and (name in results or lane.parked)
    ]
    concurrency = state.lanes[fleet].concurrency if fleet in state.lanes else 0
    order = _merge_order(desk, state, results)
    return assignment_for(desk.store, desk.repository, desk.setup, desk.places, fleet, order, concurrency, earlier)


def _merge_order(desk: Desk, state: Run, results: dict[str, LaneResult]) -> list[Mergeable]:
    """Worked out once for all the lanes that start together."""
    depends_on = (state.wave, {fleet: result.verdict for fleet, result in results.items()})
    with desk.shared.ordering:
        if desk.shared.merge_order[0] != depends_on:
            order = waiting_to_land(desk.store, desk.repository, desk.setup.base_branch, desk.setup.config)
            desk.shared.merge_order = (depends_on, order)
        return desk.shared.merge_order[1]
