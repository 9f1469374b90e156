"""What verification takes and what it gives."""

from enum import StrEnum

from engine.config.model import Fleet, Frozen
from engine.lane.documents import Filing, Handoff, Mergeable


class Ending(StrEnum):
    DONE = "done"
    QUIET = "quiet"
    """It said `lane done --quiet`."""
    EXITED = "exited"
    """It exited, lost its pane or never started, without `lane done`."""
    ABANDONED = "abandoned"
    PARKED = "parked"
    """The run ended with it parked, or `stop` closed it."""


class LaneEvidence(Frozen):
    """What the conductor itself recorded of a lane. Only `handoffs` and `filings` are the lane's word."""

    run: int
    fleet: Fleet
    folder: str
    """The lane's folder in the run folder. Its worktree is `worktree`, and any others are under `workspace`."""
    worktree: str
    workspace: str
    branch_prefix: str
    started_at: float
    ending: Ending | None
    """None while it runs, when only the merge audit looks at it."""
    ending_detail: str = ""
    approved: list[str] | None = None
    """The items ticked in its gates; None if it never presented any."""
    pins: dict[str, str] = {}
    """For the lander: each ticked ref or PR, and the commit that it had when shown."""
    declined: list[str] = []
    """The items that its answered gates offered and the human left unticked."""
    unanswered_gates: int = 0
    handoffs: list[Handoff] = []
    """The latest record of each item."""
    filings: list[Filing] = []
    slot_before_done: bool = True
    """False if a `done` record came before any slot was granted."""
    slots_granted: int = 0
    """The most that it held at once."""
    concurrency: int = 1
    degraded: bool = False
    """It ran downstream of a red CI signal."""


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"
    ASSUMED = "assumed"
    NOT_APPLICABLE = "not-applicable"


class Check(Frozen):
    name: str
    result: Result
    detail: str


class Verdict(StrEnum):
    VERIFIED = "verified"
    REJECTED = "rejected"
    PARKED = "parked"
    QUIET = "quiet"
    UNSCHEDULED = "unscheduled"
    UNVERIFIABLE = "unverifiable"


class Artifact(Frozen):
    """Something that we found the lane to have emitted."""

    kind: str
    """`branch`, `pr`, `file`, `filing`, `tracker` or `land`."""
    ref: str
    commit: str | None = None
    copy_path: str | None = None
    """Where a file was copied to."""


class LaneResult(Frozen):
    fleet: str
    verdict: Verdict
    reason: str
    """One sentence on why."""
    degraded: bool = False
    checks: list[Check] = []
    emissions: list[Artifact] = []
    mergeable: list[Mergeable] = []
    """Its own branches and PRs that `done` records offer, with `commit` and `paths`."""
    numbers: list[str] = []
    """The numbers or slugs that it took, if it allocates any."""
    if_sound: Verdict = Verdict.VERIFIED
    """Its verdict when no check fails: `verified`, `quiet` or `parked`."""


class Violation(Frozen):
    fleet: str
    commits: list[str]
    """What `resume --merged-by-me` exempts."""
    detail: str
    suspected: bool = False


class Audit(Frozen):
    violations: list[Violation] = []
    unchecked: dict[str, str] = {}
    """Fleet: why its audit is incomplete."""
    notes: list[str] = []
    """For the report's assumptions: a PR that another person merged, a changed stash."""
    landed: list[str] = []
    """The ticked refs that are on the base, or that GitHub is set to merge."""
