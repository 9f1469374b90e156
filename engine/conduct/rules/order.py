"""A derived order: which lanes may be in flight together."""

from engine.conduct.rules.state import Lane, Run
from engine.config.model import Stage


def in_flight(lane: Lane) -> bool:
    """Work that outlives its lane's parking or death still counts."""
    return lane.underway or bool(lane.work)


def must_run_apart(one: Lane, other: Lane) -> bool:
    """A serialized pair; and a measure lane runs alone, as load falsifies benchmarks."""
    return other.fleet in one.partners or one.fleet in other.partners or Stage.MEASURE in (one.stage, other.stage)


def held_back_by(run: Run, lane: Lane) -> Lane | None:
    """The lane in flight that keeps this one from starting, or from taking its answer."""
    others = (other for other in run.lanes.values() if other is not lane and in_flight(other))
    return next((other for other in others if must_run_apart(lane, other)), None)
