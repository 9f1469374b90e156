"""Working one job in a worktree. It is a process of its own, so that it holds a slot for exactly as long as it runs."""

import itertools
import os
from pathlib import Path

from engine.errors import UserError
from engine.fleets.publish import publish
from engine.fleets.recipes import pane
from engine.fleets.recipes.done_rule import NotDone, findings_fixed, tests_verdict
from engine.fleets.recipes.findings import Finding, files_of, grouped
from engine.fleets.recipes.grouping import area
from engine.fleets.recipes.jobs import AtBase, Order, Outcome, job_file, save
from engine.fleets.recipes.queue import read_queue
from engine.fleets.recipes.remedies import apply_remedy
from engine.fleets.recipes.worktrees import idle_marker
from engine.hosts.git.attempts import Attempt
from engine.hosts.git.worktrees import discard_worktree
from engine.lane.documents import Status
from engine.lane.worktrees import prepare_worktree
from engine.text import count, one_line

_FINDINGS_IN_MESSAGE = 30


def work(order_file: str) -> None:
    """Carry out the order, and save its outcome beside it."""
    order = Order.model_validate_json(Path(order_file).read_bytes())
    try:
        outcome = Worker(order).run()
    except UserError as error:
        outcome = Outcome(status=Status.FAILED, detail=str(error))
    save(job_file(order.assignment, order.job.name, "outcome.json"), outcome)


class Worker:
    def __init__(self, order: Order) -> None:
        self.order = order
        self.assignment = order.assignment
        self.name = order.job.name
        start = order.job.stands_on[0].commit if order.job.stands_on else self.assignment.base
        self.attempt = Attempt(order.worktree, start)
        self.patch = job_file(self.assignment, self.name, "patch")
        self.spent = ""

    def run(self) -> Outcome:
        self._take_worktree()
        try:
            outcome = self._fix()
        except UserError as error:
            saved = self.patch.exists() or self.attempt.save_patch(str(self.patch))
            outcome = Outcome(
                status=Status.FAILED,
                detail=str(error),
                tried=isinstance(error, NotDone),
                patch=str(self.patch) if saved else None,
                spent=self.spent,
            )
        self.attempt.rewind()
        idle_marker(self.order.worktree).touch()
        return outcome

    def _take_worktree(self) -> None:
        root, path = self.assignment.root, self.order.worktree
        if not os.path.exists(path):
            pane.step(self.name, "preparing a worktree")
            try:
                prepare_worktree(root, path, self.attempt.start, self.assignment.repo)
            except UserError:
                discard_worktree(root, path)
                raise
        idle_marker(path).unlink(missing_ok=True)
        self.patch.unlink(missing_ok=True)
        self.attempt.begin()

    def _fix(self) -> Outcome:
        before = self._findings_at_start()
        if not (asked := _as_they_are_now(self.order.job.findings, before)):
            where = self.order.job.stands_on[0].ref if self.order.job.stands_on else "the base"
            return Outcome(status=Status.BLOCKED, detail=f"The queue no longer reports these findings on {where}.")
        self.attempt.spare_untracked()  # the queue's caches
        commit = self._commit_remedy([now for _, now in asked])
        self.attempt.save_patch(str(self.patch))
        after = read_queue(self.assignment, self.order.worktree).findings
        gone = {finding.identity for finding in findings_fixed([now for _, now in asked], before, after)}
        verdict = tests_verdict(self.order, self.attempt)
        branch = self._make_branch(commit)
        self.patch.unlink()
        pr, trouble = self._publish(branch, verdict)
        paired = {approved.identity: now for approved, now in asked}
        fixed = [
            finding
            for finding in self.order.job.findings
            if (now.identity in gone if (now := paired.get(finding.identity)) else not finding.confirm)
        ]
        return Outcome(
            status=Status.DONE,
            detail=verdict + trouble,
            tried=True,
            fixed=fixed,
            branch=branch,
            pr=pr,
            spent=self.spent,
        )

    def _findings_at_start(self) -> list[Finding]:
        if self.order.job.stands_on:
            return read_queue(self.assignment, self.order.worktree).findings
        return AtBase.model_validate_json(AtBase.file(self.assignment).read_bytes()).findings

    def _commit_remedy(self, findings: list[Finding]) -> str:
        who = self.assignment.config.agent.backend if self.assignment.config.prompt else "the fix"
        pane.step(self.name, f"running {who} on {count(len(files_of(findings)), 'file')}")
        applied = apply_remedy(self.order, findings)
        self.spent = applied.spent
        if applied.broke:
            raise UserError(applied.words)
        if not (commit := self.attempt.commit("\n\n".join(self._message()))):
            raise NotDone(f"Nothing was changed. {applied.words}".strip())
        return commit

    def _make_branch(self, commit: str) -> str:
        """A killed worker may have got this far; its branch is left as it is."""
        git, wanted = self.attempt.git, self.assignment.branch_prefix + self.name
        names = (wanted if number == 1 else f"{wanted}_again{number}" for number in itertools.count(1))
        branch = next(name for name in names if not git.commit_of(f"refs/heads/{name}"))
        git("branch", "--no-track", "--", branch, commit)
        return branch

    def _publish(self, branch: str, verdict: str) -> tuple[str | None, str]:
        """The PR, or why there is none. The branch is good work either way."""
        if self.assignment.config.publish != "pr":
            return None, ""
        title, body = self._message()
        try:
            url = publish(
                self.assignment.root, branch, self.assignment.base_branch, title, f"{body}\n\nTests: {verdict}."
            )
        except UserError as error:
            return None, f"; not published: {error.cause}"
        return url, ""

    def _message(self) -> tuple[str, str]:
        findings = self.order.job.findings
        where = f" in {place}" if (place := area(findings)) else ""
        subject = f"Fix {self.assignment.fleet} findings{where}"
        lines = [f"- {finding.describe()}" for finding in findings[:_FINDINGS_IN_MESSAGE]]
        lines += [f"- and {len(rest)} more"] if (rest := findings[_FINDINGS_IN_MESSAGE:]) else []
        return one_line(subject)[:72], "\n".join(map(one_line, lines))


def _as_they_are_now(approved: list[Finding], current: list[Finding]) -> list[tuple[Finding, Finding]]:
    """Pair each approved finding with itself in this worktree, where an earlier lane may have moved or edited it."""
    unpaired = {finding.identity: finding for finding in current}
    exact = [(old, unpaired.pop(old.identity, None)) for old in approved]
    edited = grouped(reversed(unpaired.values()), lambda finding: finding.kind)
    pairs = []
    for old, now in exact:
        # What was ticked by itself was judged by its context, so only the very same line will do.
        if not now and not old.confirm and edited.get(old.kind):
            now = edited[old.kind].pop()
        if now:
            pairs.append((old, now))
    return pairs
