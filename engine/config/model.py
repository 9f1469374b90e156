"""The configuration, as the rest of the program sees it: validated, with the roster resolved."""

from enum import StrEnum
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

from engine.limits import MAX_SLOTS

Command = str | list[str]
"""An argv list, or a string for `sh -c`."""

Agent = Literal["claude", "codex", "opencode"]
AGENTS: tuple[str, ...] = get_args(Agent)
"""Each backend is named after its program."""


class Frozen(BaseModel):
    """An immutable document that refuses unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", populate_by_name=True, serialize_by_alias=True, defer_build=True
    )


class Stage(StrEnum):
    TRUST = "trust"
    IDEATE = "ideate"
    INTAKE = "intake"
    SWEEP = "sweep"
    DECIDE = "decide"
    BUILD = "build"
    MEASURE = "measure"
    LAND = "land"


class Emission(StrEnum):
    BRANCHES = "branches"
    FILINGS = "filings"
    FILES = "files"
    TRACKER = "tracker"
    LANDS = "lands"


class Budget(Frozen):
    slots: int = Field(3, ge=1, le=MAX_SLOTS)
    max_fleets: int = Field(8, ge=1)
    wall_clock_s: int = Field(8 * 3600, ge=1)


class RepoSettings(Frozen):
    base: str | None = None
    check: Command | None = None
    setup: Command | None = None
    copied: list[str] = Field(default=[], alias="copy")


class AgentSettings(Frozen):
    backend: str = "claude"
    model: str | None = None
    effort: str | None = None
    permissions: str | None = None


class Fleet(Frozen):
    """Exactly one of `command`, `skill` and `queue` is set."""

    name: str
    stage: Stage = Stage.SWEEP
    description: str = ""
    command: Command | None = None
    skill: str | None = None
    """A skill file's path from the repository's root, or an installed skill's name."""
    queue: Command | None = None
    fix: Command | None = None
    prompt: str | None = None
    batch: int = Field(10, ge=1)
    publish: Literal["local", "pr"] = "local"
    report_only: bool = False
    """It has a gate-free probe. Always true for a recipe."""
    probe_timeout_s: int = Field(600, ge=1)
    emits: list[Emission] = []
    edits: list[str] = []
    sequences: list[str] = []
    generates: dict[str, Command] = {}
    leans_on_ci: bool = False
    agent: AgentSettings = AgentSettings()
    """`[agent]` with this fleet's overrides applied."""


class Config(Frozen):
    budget: Budget = Budget()
    repo: RepoSettings = RepoSettings()
    notify: Command | None = None
    """Run when a gate round opens or a lane needs the operator."""
    fleets: list[Fleet] = []
    """The roster, in order."""

    @property
    def generates(self) -> dict[str, Command]:
        """Every generated path that the roster declares, with the command that makes it."""
        return {path: command for fleet in self.fleets for path, command in fleet.generates.items()}

    def fleet(self, name: str) -> Fleet:
        return next(fleet for fleet in self.fleets if fleet.name == name)
