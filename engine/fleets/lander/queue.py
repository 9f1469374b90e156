"""The lander's queue: what waits to land, as it is now."""

from dataclasses import dataclass, field
from functools import cached_property

from engine.errors import UserError
from engine.hosts.git.reflogs import BRANCHES, branch_tips
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import Forge, Pull, required_forge
from engine.hosts.github.transfer import branch_tip, fetch_pull
from engine.lane.documents import Assignment, Mergeable


@dataclass(frozen=True)
class Offer:
    """Something that the operator can tick."""

    work: Mergeable
    commit: str
    """Its tip now, which someone may have moved since it was verified."""
    base: str
    """The commit that it would land on: the local base's, or the remote's for a pull request."""
    obstacle: str = ""
    """What the operator must put right on GitHub before ticking it."""

    @property
    def name(self) -> str:
        return self.work.pr or self.work.ref

    @property
    def id(self) -> str:
        """The gate item's id, which cannot hold `=` as a branch's name can."""
        return self.commit if "=" in self.name else self.name


@dataclass
class Queue:
    offers: list[Offer] = field(default_factory=list)
    """In merge order."""
    withheld: list[tuple[Mergeable, str]] = field(default_factory=list)
    """What cannot land, and why."""
    unreachable: list[tuple[Mergeable, str]] = field(default_factory=list)
    """Pull requests that GitHub could not be asked about, and why."""

    def unlanded(self) -> list[Mergeable]:
        return [offer.work for offer in self.offers] + [work for work, _ in self.withheld + self.unreachable]


def survey(assignment: Assignment, repository: Repository) -> Queue:
    """Look up each entry of the merge order. A pull request that has been merged meanwhile drops out."""
    queue, branches = Queue(), branch_tips(repository.git, repository.remote(assignment.base_branch))
    local_base = branches.get(BRANCHES + assignment.base_branch, assignment.base)
    pulls = _PullSurvey(repository, assignment.base_branch)
    for work in assignment.merge_order:
        if work.pr:
            try:
                pulls.add(queue, work, work.pr)
            except UserError as error:
                queue.unreachable.append((work, " ".join(str(error).split())))
        elif commit := branches.get(work.ref):
            queue.offers.append(Offer(work, commit, local_base))
        else:
            queue.withheld.append((work, "the branch has been deleted"))
    return queue


@dataclass
class _PullSurvey:
    """Touches the network only when there is a pull request to look up."""

    repository: Repository
    base_branch: str

    @cached_property
    def forge(self) -> Forge:
        return required_forge(self.repository, self.base_branch)

    @cached_property
    def base(self) -> str:
        return branch_tip(self.repository.git, self.forge, self.base_branch)

    def add(self, queue: Queue, work: Mergeable, url: str) -> None:
        pull = self.forge.pull(url)
        if not pull or not pull.ours:
            queue.withheld.append((work, "it is not a pull request of this repository"))
        elif pull.state == "closed":
            queue.withheld.append((work, "it was closed without merging"))
        elif not pull.merged:
            fetch_pull(self.repository.git, self.forge, pull)
            queue.offers.append(Offer(work, pull.head_commit, self.base, obstacle(pull, self.base_branch)))


def obstacle(pull: Pull, base_branch: str) -> str:
    """Why merging `pull` would not put it on the base, if it would not."""
    if pull.base_ref != base_branch:
        return f"targets {pull.base_ref}, not {base_branch}"
    return "is a draft" if pull.draft else ""
