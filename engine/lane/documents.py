"""The documents that pass between a lane and the conductor."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from engine.config.model import Command, Fleet, Frozen, RepoSettings
from engine.plan.model import Regeneration

Words = Annotated[str, StringConstraints(pattern=r"\S"), Field(coerce_numbers_to_str=True)]
"""Not blank. A number is fine, as items and refs are often an issue's."""


class Status(StrEnum):
    DONE = "done"
    PARKED = "parked"
    BLOCKED = "blocked"
    FAILED = "failed"

    @classmethod
    def _missing_(cls, value: object) -> "Status | None":
        return cls.__members__.get(str(value).strip().upper())


class Evidence(Frozen):
    kind: Words
    ref: Words
    note: str | None = None


class Handoff(Frozen):
    """One item's record."""

    status: Status
    fleet: Words
    item: Words
    summary: Words
    evidence: list[Evidence] = []
    next_steps: list[str] = []
    blocker: str | None = None
    v: int | None = None

    @model_validator(mode="after")
    def _unfinished_names_its_blocker(self) -> Self:
        if self.status is not Status.DONE and not (self.blocker or "").strip():
            raise ValueError(f"a {self.status} record needs a blocker")
        return self


class Filing(Frozen):
    """A defect that a lane raises and does not fix."""

    title: Words
    path: str | None = None
    line: int | None = Field(None, ge=0)
    rule: str | None = None
    body: str | None = None
    ref: str | None = None


class EarlierLane(Frozen):
    """A lane of this run that has ended. Nothing merges between waves, so its work is only on these refs."""

    fleet: str
    verdict: str
    refs: list[str] = []
    paths: list[str] = []
    numbers: list[str] = []
    """The numbers or slugs that it took."""
    files: list[str] = []
    """Its file artifacts, as copied to the run folder."""
    filings: int = 0


class Mergeable(Frozen):
    """A verified lane's branch or PR that has not landed, from this run or an earlier one."""

    fleet: str
    ref: str
    commit: str = ""
    run: int = 0
    item: str = ""
    summary: str = ""
    verdict: str = "verified"
    degraded: bool = False
    pr: str | None = None
    paths: list[str] = []
    stands_on: list[str] = []
    """Refs whose commits this one contains."""
    regenerate: list[Regeneration] = []
    """To run after merging it."""
    conflicts: list[str] = []
    """Refs, or the base, that its real diff conflicts with."""
    evidence: list[Evidence] = []
    """From the record that cited it."""


class Assignment(Frozen):
    """A lane's first message. A probe finds the same in the file named by `$FLEET_COMMAND_PROBE`."""

    run: int | None
    fleet: str
    base: str
    """The base commit."""
    base_branch: str
    concurrency: int
    config: Fleet
    repo: RepoSettings
    root: str
    """The operator's checkout."""
    workspace: str
    """A private folder outside the worktree, for more worktrees and scratch files."""
    branch_prefix: str
    """Append a name without a slash to get a branch name that is free and unique to this lane."""
    earlier: list[EarlierLane] = []
    merge_order: list[Mergeable] = []
    """Everything that waits to land, in order."""
    generates: dict[str, Command] = {}
    """Every generated path that the roster declares."""
    dismissed: list[str] = []
    """Fingerprints of the filings that the operator dismissed."""
    filed: list[str] = []
    """Fingerprints of what this fleet filed in earlier runs."""
