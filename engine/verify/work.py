"""Which commits and branches are a lane's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from engine.hosts.git.graph import Graph
from engine.hosts.git.patches import changed_paths
from engine.hosts.git.reflogs import BRANCHES, REMOTES, branch_name, read_refs
from engine.verify.activity import Activity, read_activity, with_prefix
from engine.verify.baseline import Baseline
from engine.verify.model import LaneEvidence


@dataclass(frozen=True)
class Work:
    baseline: Baseline
    activity: Activity
    refs: Mapping[str, str]
    graph: Graph
    commits: set[str]
    """The lane's own."""

    @property
    def lane(self) -> LaneEvidence:
        return self.activity.lane

    @cached_property
    def branches(self) -> dict[str, str]:
        """The branches whose last commit is the lane's own, by full name. A pushed one that it deleted is remote."""
        own = {ref: tip for ref, tip in self.refs.items() if tip in self.commits and not self.baseline.is_base(ref)}
        return {ref: tip for ref, tip in own.items() if ref.startswith(BRANCHES) or _local_of(ref) not in own}

    @cached_property
    def changes(self) -> dict[str, dict[str, str]]:
        """For the tip of each of `branches`: the paths that it would bring to the base, with git's letter for each."""
        base = self.graph.reach(tip for ref, tip in self.refs.items() if self.baseline.is_base(ref)) - self.commits
        tips = list(set(self.branches.values()))
        starts = [self.graph.fork_point(self.baseline.git, self.graph.reach([tip], stop=base)) for tip in tips]
        spans = [(tip, start or self.baseline.base) for tip, start in zip(tips, starts, strict=True)]
        return dict(zip(tips, changed_paths(self.baseline.git, spans), strict=True))

    @cached_property
    def filed_paths(self) -> set[str | None]:
        return {filing.path for filing in self.lane.filings}

    @property
    def has_commits(self) -> bool:
        """Commits that it made and threw away do not count."""
        return bool(self.branches or self.commits.intersection(self.activity.heads))

    def full_name(self, branch: str) -> str | None:
        prefixes = (BRANCHES, "", "refs/", REMOTES, f"{REMOTES}{self.baseline.remote}/")
        return next((prefix + branch for prefix in prefixes if prefix + branch in self.refs), None)

    def own_branch(self, ref: str) -> str | None:
        """The name under which `branches` lists the branch with the full name `ref`."""
        return next((name for name in (ref, _local_of(ref)) if name in self.branches), None)


def read_work(baseline: Baseline, lane: LaneEvidence) -> Work:
    refs = read_refs(baseline.git)
    (activity,) = read_activity(baseline, [lane], refs)
    held = _held(baseline, activity, refs)
    base_tips = [tip for ref, tip in refs.items() if baseline.is_base(ref)]
    graph = Graph.read(baseline.git, [*activity.made, *held.values(), *base_tips], baseline.settled)
    commits = activity.made & graph.parents.keys()
    if unexplained := set(held.values()) - commits - set(baseline.old_tips):
        # Made by plumbing or a library, which say nothing in a reflog: ours if no one else's branch holds them.
        others = [tip for ref, tip in refs.items() if _local_of(ref) not in held]
        commits |= Graph.read(baseline.git, unexplained, [*others, *baseline.old_tips, baseline.base]).parents.keys()
    return Work(baseline, activity, refs, graph, commits)


def _held(baseline: Baseline, activity: Activity, refs: Mapping[str, str]) -> dict[str, str]:
    """The local branches that the lane put where they are now, other than by fetching."""
    updates = [*activity.traced, *activity.logged]
    fetched = {update.commit for update in updates if update.fetches}
    placed = {update.ref for update in updates if refs.get(update.ref) == update.commit}
    local = {ref for ref in (*placed, *with_prefix(activity.lane, refs)) if ref.startswith(BRANCHES)}
    return {ref: refs[ref] for ref in local - {baseline.local_ref} if refs[ref] not in fetched}


def _local_of(ref: str) -> str:
    return BRANCHES + branch_name(ref)
