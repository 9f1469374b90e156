"""What a report is built from, and the report."""

from enum import StrEnum

from engine.config.model import Config, Frozen
from engine.lane.documents import Filing, Handoff, Mergeable
from engine.plan.model import CiSignal, Exclusion, Plan, PlanBudget
from engine.verify.model import Artifact, Check, LaneResult, Verdict, Violation


class Span(Frozen):
    """A stretch of a lane's timeline, in Unix seconds."""

    start: float
    end: float
    state: str
    slots: int


class LaneFacts(Frozen):
    """A lane that was started."""

    result: LaneResult
    wave: int
    handoffs: list[Handoff] = []
    filings: list[Filing] = []
    parked_forks: list[str] = []
    """Its unanswered questions, in its own words."""
    ran_without: list[str] = []
    """Lanes that it follows, which were parked or rejected when it started."""
    timeline: list[Span] = []
    worktree: str = ""


class RunFacts(Frozen):
    run: int
    root: str
    repo: str
    """The repository's identity: its common git folder."""
    base_branch: str
    base: str
    config: Config
    plan: Plan
    authorized_at: float
    ended_at: float
    lanes: list[LaneFacts] = []
    unstarted: list[Exclusion] = []
    """Planned lanes that never started: wall clock, stop, or an empty re-probe."""
    violations: list[Violation] = []
    notes: list[str] = []
    """More assumptions: audit notes, exempted commits, binaries and versions."""


class Outcome(StrEnum):
    COMPLETE = "complete"
    QUIET = "quiet"
    PARTIAL = "partial"
    VIOLATION = "violation"


class LaneRow(Frozen):
    fleet: str
    wave: int
    verdict: Verdict
    reason: str
    degraded: bool
    emissions: list[Artifact]
    concurrency: int
    peak_slots: int
    slot_seconds: float
    parked_forks: list[str]
    ran_without: list[str]
    checks: list[Check]
    records: list[Handoff]
    timeline: list[Span]
    worktree: str


class Raised(Frozen):
    """One lane's own text for a filing."""

    fleet: str
    filing: Filing


class FilingRow(Frozen):
    id: str
    """A fingerprint that survives moved lines; `dismiss` takes it."""
    title: str
    path: str | None
    line: int | None
    rule: str | None
    raised_by: list[str]
    texts: list[Raised]
    new: bool
    """False if an earlier run reported it."""


class Accounting(PlanBudget):
    elapsed_s: float
    fleets_run: int
    peak_slots: int
    slot_seconds: float


class Report(Frozen):
    run: int
    root: str
    base_branch: str
    base: str
    authorized_at: float
    ended_at: float
    outcome: Outcome
    ci_signal: CiSignal
    lanes: list[LaneRow]
    filings: list[FilingRow]
    merge_order: list[Mergeable]
    budget: Accounting
    excluded: list[Exclusion]
    violations: list[Violation]
    assumptions: list[str]
