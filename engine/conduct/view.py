"""A run as viewers see it. `status --json` prints the same."""

from enum import StrEnum

from engine.conduct.rules.state import LaneState, Phase
from engine.config.model import Config, Frozen
from engine.plan.model import Choices, Plan, Probe
from engine.verify.model import Violation


class Setup(Frozen):
    """What was read once, when the run started."""

    root: str
    name: str
    """`owner/name`, or the folder's name."""
    base_branch: str
    base: str
    behind: int
    """Commits by which the base trails its remote, as last fetched."""
    config: Config
    choices: Choices
    """The configuration's budget with the flags of `run` applied."""
    dry_run: bool = False


class LaneView(Frozen):
    fleet: str
    wave: int
    member: int | None
    state: LaneState
    slots: int
    concurrency: int
    needs_you: str | None
    """Why the operator is needed."""
    verdict: str | None
    reason: str | None
    items_done: int
    items_approved: int | None
    started_at: float | None
    ended_at: float | None
    pane: str | None
    """Its pane's id on `RunView.socket`; None once closed."""
    pane_mark: str = ""
    """What proves the pane ours, as pane ids start again with a new tmux server."""
    log: str
    """The path of everything that its pane has printed."""
    worktree: str
    workspace: str
    branch_prefix: str


class GateItem(Frozen):
    id: str
    label: str
    commit: str | None = None
    """For the lander's items: the commit that a tick authorizes."""


class GateKind(StrEnum):
    GATE = "gate"
    FORK = "fork"
    """Presented by `lane park`."""


class GateView(Frozen):
    id: int
    fleet: str
    wave: int
    round: int | None
    """None until its round opens."""
    kind: GateKind
    parked: bool
    concurrency: int
    text: str
    options: list[str]
    items: list[GateItem]


class FeedLine(Frozen):
    id: int
    at: float
    fleet: str | None
    text: str


class RunView(Frozen):
    run: int
    phase: Phase
    wave: int | None
    conductor_pid: int | None
    """None when no conductor is alive."""
    setup: Setup
    probes: dict[str, Probe]
    """Those that have returned."""
    plan: Plan | None
    """The authorized plan."""
    authorized_at: float | None
    stopping: bool
    last_call: bool
    """Parked lanes could still be answered, and the conductor waits for `proceed` before the lander or the end."""
    socket: str | None
    director: int | None
    slots_held: int
    lanes: list[LaneView]
    gates: list[GateView]
    """Unanswered only."""
    violations: list[Violation]
    feed: list[FeedLine]
    """The latest lines, oldest first."""
    error: str | None
    """What keeps the conductor from going on."""
    has_report: bool


class RunSummary(Frozen):
    run: int
    started_at: float
    phase: Phase
    outcome: str | None
    lanes: int
    verified: int
    filings: int
