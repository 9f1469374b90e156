"""A run's state."""

from enum import StrEnum


class Phase(StrEnum):
    SELECT = "select"
    CONFIRM = "confirm"
    DISPATCH = "dispatch"
    HALTED = "halted"
    DONE = "done"


class LaneState(StrEnum):
    PENDING = "pending"
    STARTING = "starting"
    AT_GATE = "at-gate"
    WAITING = "waiting"
    WORKING = "working"
    PARKED = "parked"
    FINISHED = "finished"
    DEAD = "dead"
