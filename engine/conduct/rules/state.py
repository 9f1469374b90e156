"""A run's state: everything that the rules read and write. It is stored whole after each step."""

from dataclasses import dataclass, field
from enum import StrEnum

from engine.config.model import Stage
from engine.errors import UserError, nearest
from engine.plan.model import Exclusion
from engine.verify.model import Ending, Violation


class Phase(StrEnum):
    SELECT = "select"
    CONFIRM = "confirm"
    DISPATCH = "dispatch"
    HALTED = "halted"
    DONE = "done"


class LaneState(StrEnum):
    """A lane as the operator sees it."""

    PENDING = "pending"
    STARTING = "starting"
    AT_GATE = "at-gate"
    WAITING = "waiting"
    WORKING = "working"
    PARKED = "parked"
    FINISHED = "finished"
    DEAD = "dead"


class Progress(StrEnum):
    """How far the conductor has taken a lane."""

    PENDING = "pending"
    REPROBING = "reprobing"
    LAUNCHING = "launching"
    RUNNING = "running"
    CLOSING = "closing"
    VERIFYING = "verifying"
    VERIFIED = "verified"
    SKIPPED = "skipped"


TRANSITIONS = {
    Progress.PENDING: {Progress.REPROBING, Progress.LAUNCHING, Progress.SKIPPED},
    Progress.REPROBING: {Progress.LAUNCHING, Progress.SKIPPED},
    Progress.LAUNCHING: {Progress.RUNNING},
    Progress.RUNNING: {Progress.CLOSING, Progress.LAUNCHING},  # launched again only by the operator's `replace`
    Progress.CLOSING: {Progress.VERIFYING},
    Progress.VERIFYING: {Progress.VERIFIED},
}


@dataclass
class Ask:
    """A request for slots: one for the work named `key`, or with no key the lane's whole allocation."""

    ticket: int
    fleet: str
    key: str | None = None
    watched: bool = False
    """The work holds a lock, which shows when it is gone. Otherwise only its host can say."""
    request: int | None = None
    gate: int | None = None
    """The gate whose answer goes out with the grant."""


@dataclass
class Gate:
    id: int
    fleet: str
    wave: int
    fork: bool
    admit: bool
    round: int | None = None
    parked: bool = False
    answered: bool = False
    audited: bool = False


@dataclass
class Lane:
    fleet: str
    stage: Stage
    wave: int
    concurrency: int
    after: list[str] = field(default_factory=list)
    partners: list[str] = field(default_factory=list)
    reprobe: bool = False

    progress: Progress = Progress.PENDING
    member: int | None = None
    retired: list[int] = field(default_factory=list)
    """Members that were replaced. What they say no longer counts."""
    ready: bool = False
    assignments_owed: int = 0
    engaged: bool = False
    """It has presented a gate or asked for a slot."""
    begun: bool = False
    """It has been given a slot or an answer."""
    parked: bool = False
    trouble: str | None = None
    asked: str | None = None
    """Its latest message to the Director, until it carries on."""

    admission: Ask | None = None
    work: list[Ask] = field(default_factory=list)
    peak_slots: int = 0
    done_without_slot: bool = False

    started_at: float | None = None
    ended_at: float | None = None
    ran_without: list[str] = field(default_factory=list)
    ending: Ending | None = None
    ending_detail: str = ""
    verdict: str | None = None
    reason: str | None = None
    skipped: Exclusion | None = None

    @property
    def slots(self) -> int:
        return self.concurrency if self.admission else len(self.work)

    @property
    def live(self) -> bool:
        """Its member may be speaking."""
        return self.progress in (Progress.LAUNCHING, Progress.RUNNING) and not self.ending

    @property
    def underway(self) -> bool:
        """Its wave has started it, and it is neither parked nor verified."""
        return self.progress not in (Progress.PENDING, Progress.VERIFIED, Progress.SKIPPED) and not self.parked

    def move(self, to: Progress) -> None:
        if to not in TRANSITIONS.get(self.progress, ()):
            raise AssertionError(f"{self.fleet} cannot go from {self.progress} to {to}")
        self.progress = to


@dataclass
class Run:
    phase: Phase = Phase.SELECT
    dry_run: bool = False
    probing: list[str] = field(default_factory=list)
    probes_skipped: list[str] = field(default_factory=list)
    any_installed: bool = False
    missing: dict[str, str] = field(default_factory=dict)

    pool: int = 0
    authorized_at: float | None = None
    deadline: float = 0.0
    prepared: bool = False
    wave: int | None = None
    lanes: dict[str, Lane] = field(default_factory=dict)
    asks: list[Ask] = field(default_factory=list)
    """Oldest first."""
    tickets: int = 0
    gates: list[Gate] = field(default_factory=list)
    """Until their answers are released."""
    rounds: int = 0

    auditing: bool = False
    audited: bool = False
    """Nothing has run since the last audit began."""
    violations: list[Violation] = field(default_factory=list)
    lifted: list[Violation] = field(default_factory=list)
    """Merges that the operator said were theirs."""
    last_call: bool = False
    stopping: bool = False
    reporting: bool = False

    @property
    def slots(self) -> int:
        return sum(lane.slots for lane in self.lanes.values())

    @property
    def exempt(self) -> set[str]:
        return {commit for violation in self.lifted for commit in violation.commits}

    def lane_named(self, fleet: str) -> Lane:
        """For a name that the operator typed."""
        for lane in self.lanes.values():
            if lane.fleet.casefold() == fleet.casefold():
                return lane
        raise UserError(f"This run has no lane named {fleet!r}.", nearest(fleet, list(self.lanes)))

    def gates_of(self, lane: Lane) -> list[Gate]:
        return [gate for gate in self.gates if gate.fleet == lane.fleet]
