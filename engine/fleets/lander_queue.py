"""The lander's queue: what waits to land, as it is now, and how its gate shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engine.errors import UserError
from engine.fleets.project_check import check_name
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import Forge, Pull, required_forge
from engine.hosts.github.transfer import branch_tip, fetch_pull
from engine.lane.documents import Assignment, Mergeable
from engine.text import count, one_line, some_of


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
    queue, git = Queue(), repository.git
    listing = git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads")
    branches = dict(line.split(" ") for line in listing.split("\n") if line)
    local_base = branches.get(assignment.base_branch, assignment.base)
    pulls = _PullSurvey(repository, assignment.base_branch)
    for work in assignment.merge_order:
        if work.pr:
            try:
                pulls.add(queue, work, work.pr)
            except UserError as error:
                queue.unreachable.append((work, " ".join(str(error).split())))
        elif commit := branches.get(work.ref) or git.commit_of(work.ref):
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


def gate_text(assignment: Assignment, queue: Queue) -> str:
    base, pulls = assignment.base_branch, sum(bool(offer.work.pr) for offer in queue.offers)
    check = check_name(assignment.repo)
    lines = [f"Tick what to land on {base}. Each lands at the commit shown, in this order."]
    lines.append(
        f"Each merge is first tested with `{check}`; one that conflicts or turns it red is left out."
        if check
        else "No tests ran, and none will: there is no `check` under [repo]. A merge that conflicts is left out."
    )
    if pulls < len(queue.offers):
        lines.append(f"Branches land on your local {base}. Nothing is pushed.")
    if pulls:
        lines.append(f"Pull requests are merged on GitHub, into its {base}.")
    if left_out := queue.withheld + queue.unreachable:
        lines += ["", "Not on offer:", *(f"- {work.pr or work.ref}: {why}" for work, why in left_out)]
    return "\n".join(lines)


def label(offer: Offer, assignment: Assignment, repository: Repository) -> str:
    """All that the operator needs to decide on one item, in one line."""
    work = offer.work
    moved = bool(work.commit) and work.commit != offer.commit
    generated = [step.path for step in work.regenerate]
    facts = [
        f"{work.verdict} at {work.commit[:8]}, CHANGED SINCE" if moved else work.verdict,
        "degraded" if work.degraded else "",
        "" if assignment.repo.check else "no tests ran",
        _diffstat(offer, repository),
        offer.obstacle,
        _listed("stands on", work.stands_on),
        _listed("conflicts with", work.conflicts),
        _listed("leaves you to regenerate" if work.pr else "regenerates", generated),
        f"from run {work.run}" if work.run and work.run != assignment.run else "",
    ]
    what = f"{work.fleet}: {work.summary[:200]}" if work.summary else work.fleet
    return one_line(" · ".join([f"{offer.name} @ {offer.commit[:8]}", *filter(None, facts), what]))


def _listed(words: str, names: Sequence[str]) -> str:
    return f"{words} {some_of(names)}" if names else ""


def _diffstat(offer: Offer, repository: Repository) -> str:
    done = repository.git.attempt("diff-tree", "-r", "-M", "--numstat", "--merge-base", offer.base, offer.commit, "--")
    if done.returncode:
        return "no single commit in common with the base"
    rows = [line.split("\t") for line in done.stdout.split("\n") if line]
    added, removed = (sum(int(row[column]) for row in rows if row[column].isdecimal()) for column in (0, 1))
    return f"{count(len(rows), 'file')} +{added} -{removed}"
