"""A job is one branch's worth of approved items. It and its outcome are files, which a replaced member finds again."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.config.model import Frozen
from engine.fleets.recipes.agenda import Item
from engine.fleets.recipes.findings import Finding, files_of, grouped
from engine.fleets.recipes.grouping import by_folder
from engine.lane.documents import Assignment, Mergeable, Status


class Job(Frozen):
    name: str
    items: list[Item]
    stands_on: list[Mergeable]
    """Earlier lanes' branches that changed its files. It starts from one; with several it is blocked."""

    @property
    def findings(self) -> list[Finding]:
        return [finding for item in self.items for finding in item.findings]


class AtBase(Frozen):
    """The whole queue at the base commit, which the lane reads once for all its workers."""

    findings: list[Finding]

    @staticmethod
    def file(assignment: Assignment) -> Path:
        return job_file(assignment, "base", "queue.json")


class Order(Frozen):
    """What a worker is told."""

    assignment: Assignment
    job: Job
    worktree: str
    remark: str | None = None
    """What the operator wrote in answer to the gate."""


class Outcome(Frozen):
    status: Status
    detail: str
    """What the tests said, or why it is not done."""
    tried: bool = False
    """The fix had a fair try, so what it left is filed. Otherwise the next run offers it again."""
    fixed: list[Finding] = []
    """With those that the branch it stands on had fixed already."""
    branch: str | None = None
    pr: str | None = None
    patch: str | None = None
    """Where a failed attempt was saved."""
    spent: str = ""
    """An agent's tokens and cost."""

    def split(self, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
        """`findings`, as those that were fixed and the rest."""
        fixed = {finding.identity for finding in self.fixed}
        parts = grouped(findings, lambda finding: finding.identity in fixed)
        return parts.get(True, []), parts.get(False, [])


def make_jobs(approved: Sequence[Item], assignment: Assignment) -> Iterator[Job]:
    """A job for each item, but that findings which were ticked one by one are grouped again."""
    singles = {item.findings[0].identity: item for item in approved if item.findings[0].confirm}
    for item in approved:
        if not item.findings[0].confirm:
            yield Job(name=item.id, items=[item], stands_on=earlier_branches(item.findings, assignment))
    by_start = grouped(
        (item.findings[0] for item in singles.values()),
        lambda finding: tuple(ref.ref for ref in earlier_branches([finding], assignment)),
    )
    pieces = [piece for findings in by_start.values() for piece in by_folder(findings)]
    for number, piece in enumerate(pieces, 1):
        yield Job(
            name=f"ticked_{number}" if len(pieces) > 1 else "ticked",
            items=[singles[finding.identity] for finding in piece],
            stands_on=earlier_branches(piece, assignment),
        )


def earlier_branches(findings: list[Finding], assignment: Assignment) -> list[Mergeable]:
    """This run's branches that changed the files of `findings`, less those that another of them contains."""
    files = set(files_of(findings))
    changed = [ref for ref in assignment.merge_order if ref.run == assignment.run and not files.isdisjoint(ref.paths)]
    contained = {below for ref in changed for below in ref.stands_on}
    return [ref for ref in changed if ref.ref not in contained]


def job_file(assignment: Assignment, name: str, suffix: str) -> Path:
    """A file in the lane's workspace."""
    os.makedirs(assignment.workspace, exist_ok=True)
    return Path(assignment.workspace, f"{name}.{suffix}")


def save(file: Path, document: Frozen) -> None:
    """Whole or not at all."""
    draft = file.with_suffix(".draft")
    draft.write_text(document.model_dump_json(), encoding="utf-8")
    draft.replace(file)
