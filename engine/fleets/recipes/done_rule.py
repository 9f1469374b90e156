"""An item is done when the diff is not empty, its findings are fewer, and `repo.check` passes if set."""

from collections import Counter

from engine.config.model import Frozen
from engine.errors import UserError
from engine.fleets import pane
from engine.fleets.project_check import check_name, failing_tests, run_check
from engine.fleets.recipes.findings import Finding, Identity, grouped
from engine.fleets.recipes.jobs import Order, job_file, save
from engine.hosts.git.attempts import Attempt
from engine.store.locks import Lock


class NotDone(UserError):
    """The fix had a fair try, and its result fails the rule."""


class Baseline(Frozen):
    red: bool
    failing: list[str]


def as_they_are_now(approved: list[Finding], current: list[Finding]) -> dict[Identity, Finding]:
    """Each approved finding as it is in `current`, where an earlier lane may have moved, edited or fixed it."""
    unpaired = {finding.identity: finding for finding in current}
    paired = {old.identity: unpaired.pop(old.identity) for old in approved if old.identity in unpaired}
    edited = grouped(reversed(unpaired.values()), lambda finding: finding.kind)
    for old in approved:
        # What was ticked by itself was judged by its context, so only the very same line will do.
        if old.identity not in paired and not old.confirm and edited.get(old.kind):
            paired[old.identity] = edited[old.kind].pop()
    return paired


def findings_fixed(
    approved: list[Finding], asked: dict[Identity, Finding], before: list[Finding], after: list[Finding]
) -> list[Finding]:
    """Those of `approved` that are gone. Raises NotDone unless the fix removed some and the whole queue is shorter."""
    was, now = (Counter(finding.kind for finding in found) for found in (before, after))
    gone, still_there = was - now, {finding.identity for finding in after}
    removed = set()
    for identity, finding in sorted(asked.items(), key=lambda pair: pair[1].identity in still_there):
        if gone[finding.kind] > 0:
            gone[finding.kind] -= 1
            removed.add(identity)
    if not removed or len(after) >= len(before):
        raise NotDone(f"The findings are no fewer: {len(removed)} went and {(now - was).total()} came.")
    return [old for old in approved if old.identity in removed or not (old.identity in asked or old.confirm)]


def tests_verdict(order: Order, attempt: Attempt) -> str:
    """What `repo.check` says of the worktree, which may be rewound afterwards. Raises NotDone if the fix broke it."""
    settings = order.assignment.repo
    name = f"`{check_name(settings)}`"
    if settings.check:
        pane.step(order.job.name, f"running {name}")
    if not (done := run_check(settings, order.worktree)):
        return "no tests ran"
    if done.ok:
        return f"{name} passes"
    baseline = _baseline(order, attempt)
    if not baseline.red:
        raise NotDone(f"With the fix, {name} {done.failure()}")
    if baseline.failing and (broken := [test for test in failing_tests(done) if test not in baseline.failing]):
        raise NotDone(f"{name} was red already, but the fix also breaks {', '.join(broken[:5])}.")
    return f"degraded: {name} is red on the base too"


def _baseline(order: Order, attempt: Attempt) -> Baseline:
    """The check without the fix. It runs only after a failure, and once for all items."""
    file = job_file(order.assignment, attempt.start, "check.json")
    with Lock(f"{file}.lock"):
        if not file.exists():
            pane.step(order.job.name, "it is red; running it without the fix")
            attempt.rewind()
            done = run_check(order.assignment.repo, order.worktree)
            assert done
            save(file, Baseline(red=not done.ok, failing=failing_tests(done)))
    return Baseline.model_validate_json(file.read_bytes())
