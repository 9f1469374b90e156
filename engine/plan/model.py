"""What the planner takes and what it gives."""

from enum import StrEnum

from pydantic import Field

from engine.config.model import Budget, Command, Frozen, Stage
from engine.limits import SLOTS_PER_FLEET

NONE_INSTALLED = "No fleet is installed, so there is nothing to conduct."
CI_TRUST = "ci-trust"
CI_ONLY, DEGRADED, TRIM = "ci-only", "degraded", "trim"
SCHEDULE, REPROBE, SKIP = "schedule", "reprobe", "skip"
MEANINGS = {
    CI_ONLY: "run the trust fleet alone",
    DEGRADED: "go on, with every later verdict labelled degraded",
    TRIM: "drop the fleets that lean on CI",
    SCHEDULE: "run it anyway",
    REPROBE: "probe it again at its wave, and run it if there is work",
    SKIP: "leave it out",
}
"""What each option of a fork does."""


class QueueItem(Frozen):
    id: str
    title: str = ""
    paths: list[str] = []


class ProbeStatus(StrEnum):
    READ = "read"
    MISSING = "missing"
    FAILED = "failed"
    UNPROBED = "unprobed"
    """It has no gate-free path, or the operator skipped it."""


class Probe(Frozen):
    """What is known of one fleet's queue."""

    status: ProbeStatus = ProbeStatus.READ
    depth: int | None = None
    items: list[QueueItem] = []
    unavailable: list[str] = []
    detail: str = ""
    """Why it is missing, failed, unprobed or empty."""


class Choices(Frozen):
    """Everything that the operator decides."""

    budget: Budget = Budget()
    selected: list[str] | None = None
    """`--fleets`; None is the whole roster."""
    trims: list[str] = []
    forks: dict[str, str] = {}


class Reason(StrEnum):
    MISSING = "missing"
    PROBE_FAILED = "probe-failed"
    EMPTY = "empty"
    UNKNOWN_DEPTH = "unknown-depth"
    CAP = "cap"
    DEFERRAL = "deferral"
    TRIMMED = "trimmed"
    NOT_SELECTED = "not-selected"
    CI_TRUST = "ci-trust"
    WALL_CLOCK = "wall-clock"
    STOPPED = "stopped"


class Collision(StrEnum):
    GENERATED = "generated"
    SEQUENCE = "sequence"
    REGION = "region"
    FILING = "filing"


class CiSignal(StrEnum):
    GREEN = "green"
    RED = "red"
    UNREAD = "unread"


class PlanBudget(Frozen):
    slots: int
    per_fleet: int = SLOTS_PER_FLEET
    passes: int = 1
    max_fleets: int
    wall_clock_s: int


class PlannedLane(Frozen):
    fleet: str
    stage: Stage
    wave: int
    depth: int | None
    concurrency: int
    after: list[str] = []
    serialized_with: list[str] = []
    """Lanes that must never be in flight with this one."""
    reprobe: bool = False
    """Probe again at its wave, and run only if there is work."""


class Exclusion(Frozen):
    fleet: str
    reason: Reason
    detail: str


class Contention(Frozen):
    collision: Collision = Field(alias="class")
    fleets: list[str]
    surface: str
    resolution: str


class Regeneration(Frozen):
    path: str
    command: Command


class PlannedMerge(Frozen):
    fleet: str
    regenerate: list[Regeneration] = []


class Fork(Frozen):
    id: str
    question: str
    options: list[str]
    recommended: str
    answer: str | None = None
    """The option that the plan applies; None while unanswered."""


class Plan(Frozen):
    budget: PlanBudget
    lanes: list[PlannedLane]
    """By wave, then roster order."""
    excluded: list[Exclusion]
    contention: list[Contention]
    merge_order: list[PlannedMerge]
    forks: list[Fork]
    ci_signal: CiSignal
    warnings: list[str] = []
    assumptions: list[str] = []
    """Defaults taken and the CI signal's state, for the report."""
    over_cap: str | None = None
    """The arithmetic, when what cannot be shed exceeds the cap. Such a plan cannot be authorized."""
