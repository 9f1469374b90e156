"""Working one job in a worktree. It is a process of its own, so that it holds a slot for exactly as long as it runs."""

import itertools
import os
from pathlib import Path

from engine.errors import UserError
from engine.fleets import pane
from engine.fleets.publish import publish
from engine.fleets.recipes.commit_message import Message, commit_message
from engine.fleets.recipes.done_rule import NotDone, as_they_are_now, findings_fixed, tests_verdict
from engine.fleets.recipes.findings import Finding, files_of
from engine.fleets.recipes.jobs import AtBase, Order, Outcome, job_file, save
from engine.fleets.recipes.queue import read_queue
from engine.fleets.recipes.remedies import apply_remedy
from engine.fleets.recipes.worktrees import idle_marker
from engine.hosts.git.attempts import Attempt
from engine.hosts.git.files import recent_subjects
from engine.hosts.git.worktrees import discard_worktree
from engine.lane.documents import Status
from engine.lane.worktrees import prepare_worktree
from engine.text import count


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
        self.spent = ""

    def run(self) -> Outcome:
        self._take_worktree()
        try:
            outcome = self._fix()
        except UserError as error:
            patch = str(job_file(self.assignment, self.name, "patch"))
            outcome = Outcome(
                status=Status.FAILED,
                detail=str(error),
                tried=isinstance(error, NotDone),
                patch=patch if self.attempt.save_patch(patch) else None,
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
        self.attempt.begin()

    def _fix(self) -> Outcome:
        approved, before = self.order.job.findings, self._findings_at_start()
        if not (asked := as_they_are_now(approved, before)):
            return Outcome(
                status=Status.BLOCKED, detail="The branch that it would start from has none of its findings."
            )
        self.attempt.spare_untracked()  # the queue's caches
        message = commit_message(self.assignment.fleet, approved, recent_subjects(self.order.worktree))
        commit = self._commit_remedy(list(asked.values()), message)
        fixed = findings_fixed(approved, asked, before, read_queue(self.assignment, self.order.worktree).findings)
        verdict = tests_verdict(self.order, self.attempt)
        branch = self._make_branch(commit)
        pr, trouble = self._publish(branch, message, verdict)
        detail = verdict + trouble
        return Outcome(
            status=Status.DONE, detail=detail, tried=True, fixed=fixed, branch=branch, pr=pr, spent=self.spent
        )

    def _findings_at_start(self) -> list[Finding]:
        if self.order.job.stands_on:
            return read_queue(self.assignment, self.order.worktree).findings
        return AtBase.model_validate_json(AtBase.file(self.assignment).read_bytes()).findings

    def _commit_remedy(self, findings: list[Finding], message: Message) -> str:
        who = self.assignment.config.agent.backend if self.assignment.config.prompt else "the fix"
        pane.step(self.name, f"running {who} on {count(len(files_of(findings)), 'file')}")
        applied = apply_remedy(self.order, findings)
        self.spent = applied.spent
        if applied.broke:
            raise UserError(applied.words)
        if not (commit := self.attempt.commit("\n\n".join(message))):
            raise NotDone(f"Nothing was changed. {applied.words}".strip())
        return commit

    def _make_branch(self, commit: str) -> str:
        """A killed worker may have got this far; its branch is left as it is."""
        git, wanted = self.attempt.git, self.assignment.branch_prefix + self.name
        names = (wanted if number == 1 else f"{wanted}_again{number}" for number in itertools.count(1))
        branch = next(name for name in names if not git.commit_of(f"refs/heads/{name}"))
        git("branch", "--no-track", "--", branch, commit)
        return branch

    def _publish(self, branch: str, message: Message, verdict: str) -> tuple[str | None, str]:
        """The PR, or why there is none. The branch is good work either way."""
        if self.assignment.config.publish != "pr":
            return None, ""
        body = f"{message.body}\n\nTests: {verdict}."
        try:
            url = publish(self.assignment.root, branch, self.assignment.base_branch, message.subject, body)
        except UserError as error:
            return None, f"; not published: {error.cause}"
        return url, ""
