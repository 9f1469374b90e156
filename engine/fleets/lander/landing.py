"""Landing one ticked item: build the merge aside, test it, and only then move the base."""

from contextlib import suppress
from dataclasses import dataclass, field

from engine.errors import UserError
from engine.fleets.lander.queue import Offer, obstacle
from engine.fleets.pane import step
from engine.fleets.project_check import check_commit, check_name, failing_tests, scratch_worktree
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import Forge, Pull, required_forge
from engine.hosts.github.transfer import branch_tip, fetch_branch
from engine.hosts.merging import BaseMoved, Generators, advance_base, build_merge, merge_pull
from engine.hosts.process import Finished
from engine.lane.documents import Assignment, Mergeable
from engine.text import some_of

_RETRIES = 2
"""How often a merge is built again because the base moved under it."""


@dataclass(frozen=True)
class Landed:
    commit: str
    """The base's commit afterwards."""
    summary: str
    next_steps: list[str] = field(default_factory=list)


@dataclass
class Lander:
    assignment: Assignment
    repository: Repository
    unlanded: list[Mergeable]
    """Everything in the queue, ticked or not. What lands is taken off."""
    _checked: dict[str, Finished | None] = field(default_factory=dict)

    def land(self, offer: Offer) -> Landed:
        """Land `offer` at its commit. A UserError says why not, and the base is then as it was."""
        attempt = self._land_pull if offer.work.pr else self._land_branch
        for _ in range(_RETRIES):
            with suppress(BaseMoved):
                return self._landed(offer, attempt(offer))
            step("retry", f"{self.assignment.base_branch} has moved")
        return self._landed(offer, attempt(offer))

    def _landed(self, offer: Offer, landed: Landed) -> Landed:
        self.unlanded.remove(offer.work)
        return landed

    def _land_branch(self, offer: Offer) -> Landed:
        branch = self.assignment.base_branch
        base = self.repository.base(branch).commit
        if self.repository.git.is_ancestor(offer.commit, base):
            return Landed(base, f"{offer.name} was already on {branch}.")
        self._require_footing(offer, base)
        told = {each.path: each.command for each in offer.work.regenerate}
        merged = self._build(offer, base, {**self.assignment.generates, **told}, list(told))
        tested = self._test(base, merged)
        advance_base(self.repository, branch, base, merged)
        return Landed(merged, f"Landed {offer.name} on {branch}; {tested}.")

    def _land_pull(self, offer: Offer) -> Landed:
        branch, git = self.assignment.base_branch, self.repository.git
        forge = required_forge(self.repository, branch)
        pull = self._ticked_pull(forge, offer)
        base = branch_tip(git, forge, branch)
        if pull.merged:
            return Landed(pull.merge_commit or base, f"{offer.name} was already merged, by {pull.merged_by}.")
        self._require_footing(offer, base)
        tested = self._test(base, self._build(offer, base, {}, []))  # as GitHub will merge it: with no regeneration
        if branch_tip(git, forge, branch) != base:
            raise BaseMoved(branch)
        merged = merge_pull(forge, self._ticked_pull(forge, offer), offer.commit)
        with suppress(UserError):  # it has landed, whether or not this copy learns of it now
            fetch_branch(git, forge, branch)
        regenerate = [f"Regenerate {each.path} on {branch}." for each in offer.work.regenerate]
        return Landed(merged, f"Merged {offer.name} on GitHub; {tested}.", [f"Pull {branch}.", *regenerate])

    def _ticked_pull(self, forge: Forge, offer: Offer) -> Pull:
        """The pull request, if it is still what the operator ticked."""
        pull = forge.pull(offer.name)
        if not pull or pull.state == "closed":
            raise UserError("It has been closed.")
        if pull.head_commit != offer.commit:
            raise UserError(
                f"It was ticked at {offer.commit[:8]}, and its head is now {pull.head_commit[:8]}.",
                "Review the new commits, and tick it again in the next run.",
            )
        if why := obstacle(pull, self.assignment.base_branch):
            raise UserError(f"It {why}.", "Change that on GitHub, and tick it again in the next run.")
        return pull

    def _require_footing(self, offer: Offer, base: str) -> None:
        """A stacked ref would carry what it stands on to the base, so that must have landed first."""
        git = self.repository.git
        carried = set(git("rev-list", f"{base}..{offer.commit}").split()) - {offer.commit}
        queued = {work.ref for work in self.assignment.merge_order}
        if dropped := [ref for ref in offer.work.stands_on if ref not in queued]:
            raise UserError(f"It stands on {', '.join(dropped)}, which no longer waits to land.", "Rebase it by hand.")
        missing = [
            work.pr or work.ref
            for work in self.unlanded
            if work != offer.work
            and (work.commit in carried or work.ref in offer.work.stands_on)
            and not git.is_ancestor(work.commit, base)
        ]
        if missing:
            raise UserError(f"It stands on {', '.join(missing)}, which has not landed.", "Tick them together.")

    def _build(self, offer: Offer, base: str, generators: Generators, told: list[str]) -> str:
        if not told and self.repository.git.is_ancestor(base, offer.commit):
            return offer.commit
        step("merge", f"into {base[:8]}" + (f", regenerating {', '.join(told)}" if told else ""))
        message = f"Merge branch '{offer.work.ref}'\n\n{offer.work.summary}".strip()
        with scratch_worktree(self.assignment, base) as worktree:
            return build_merge(worktree, offer.commit, message, generators, told)

    def _test(self, base: str, merged: str) -> str:
        """What the check says of the merge. Raises if it is red and was not before."""
        name = check_name(self.assignment.repo)
        if not (after := self._check(merged, "the merge")):
            return "no tests ran"
        if after.ok:
            return f"`{name}` passed"
        before = self._check(base, "the base, to compare")
        if not before or before.ok:
            raise UserError(f"It turns `{name}` red: {after.failure()}", "Fix it on the branch.")
        known = set(failing_tests(before))
        new = [test for test in failing_tests(after) if test not in known]
        return f"degraded: `{name}` was already red" + (f", and now fails {some_of(new)} too" if new else "")

    def _check(self, commit: str, what: str) -> Finished | None:
        if self.assignment.repo.check and commit not in self._checked:
            step("test", what)
            self._checked[commit] = check_commit(self.assignment, commit)
        return self._checked.get(commit)
