"""Everything that can happen to a run. Those that lanes and the operator submit are stored by class name."""

from dataclasses import dataclass, field

from engine.plan.model import Choices, Exclusion, Plan
from engine.verify.model import Violation


@dataclass(frozen=True, kw_only=True)
class Event:
    """As itself, the passing of time."""


# What the operator says.


@dataclass(frozen=True, kw_only=True)
class SkipProbe(Event):
    fleet: str


@dataclass(frozen=True, kw_only=True)
class Authorize(Event):
    choices: Choices
    plan: Plan


@dataclass(frozen=True, kw_only=True)
class OpenRound(Event):
    pass


@dataclass(frozen=True, kw_only=True)
class AnswerGate(Event):
    gate: int
    option: str | None = None
    items: list[str] = field(default_factory=list)
    text: str | None = None


@dataclass(frozen=True, kw_only=True)
class ParkGate(Event):
    gate: int


@dataclass(frozen=True, kw_only=True)
class Proceed(Event):
    pass


@dataclass(frozen=True, kw_only=True)
class Abandon(Event):
    fleet: str


@dataclass(frozen=True, kw_only=True)
class Replace(Event):
    fleet: str


@dataclass(frozen=True, kw_only=True)
class Stop(Event):
    now: bool = False


@dataclass(frozen=True, kw_only=True)
class MergedByMe(Event):
    pass


# What a lane says, or what is seen of it.


@dataclass(frozen=True, kw_only=True)
class FromLane(Event):
    fleet: str
    member: int


@dataclass(frozen=True, kw_only=True)
class SaidReady(FromLane):
    pass


@dataclass(frozen=True, kw_only=True)
class WroteToDirector(FromLane):
    text: str


@dataclass(frozen=True, kw_only=True)
class GatePresented(FromLane):
    gate: int
    fork: bool = False
    admit: bool = True


@dataclass(frozen=True, kw_only=True)
class AdmissionAsked(FromLane):
    request: int


@dataclass(frozen=True, kw_only=True)
class SlotAsked(FromLane):
    request: int
    key: str
    watched: bool


@dataclass(frozen=True, kw_only=True)
class Released(FromLane):
    pass


@dataclass(frozen=True, kw_only=True)
class Recorded(FromLane):
    item: str
    status: str
    done: bool


@dataclass(frozen=True, kw_only=True)
class Filed(FromLane):
    filings: int


@dataclass(frozen=True, kw_only=True)
class SaidDone(FromLane):
    quiet: bool = False


@dataclass(frozen=True, kw_only=True)
class Exited(FromLane):
    detail: str


@dataclass(frozen=True, kw_only=True)
class Troubled(FromLane):
    trouble: str | None


@dataclass(frozen=True, kw_only=True)
class WorkEnded(Event):
    """Counts even after its lane has ended."""

    fleet: str
    key: str


@dataclass(frozen=True, kw_only=True)
class Overstepped(Event):
    """A lane tried one of the operator's commands, and was refused."""

    fleet: str
    command: str


# What comes of a job.


@dataclass(frozen=True, kw_only=True)
class Began(Event):
    roster: list[str]


@dataclass(frozen=True, kw_only=True)
class Probed(Event):
    fleet: str
    missing: str | None = None


@dataclass(frozen=True, kw_only=True)
class Prepared(Event):
    failure: str = ""


@dataclass(frozen=True, kw_only=True)
class Reprobed(Event):
    fleet: str
    skip: Exclusion | None = None


@dataclass(frozen=True, kw_only=True)
class Launched(Event):
    fleet: str
    member: int | None
    failure: str = ""


@dataclass(frozen=True, kw_only=True)
class AssignmentBuilt(Event):
    fleet: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Closed(Event):
    fleet: str


@dataclass(frozen=True)
class Judgement:
    fleet: str
    verdict: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Verified(Event):
    judgement: Judgement
    violations: list[Violation] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Audited(Event):
    judgements: list[Judgement] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Reported(Event):
    pass
