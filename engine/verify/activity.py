"""What each lane did to git, from its own trace and the reflogs of its worktrees and branches."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.config.model import Stage
from engine.hosts.git.ref_trace import traced_updates
from engine.hosts.git.reflogs import BRANCHES, RefUpdate, branch_name, read_reflogs, worktree_heads
from engine.verify.baseline import Baseline
from engine.verify.model import LaneEvidence


@dataclass(frozen=True, eq=False)
class Activity:
    lane: LaneEvidence
    traced: list[RefUpdate]
    """In the repository, and in any clone that it made in its own folder."""
    logged: list[RefUpdate]
    """These also show commands that ran without the lane's environment."""
    heads: list[str]
    """Where its worktrees are now."""

    @property
    def fleet(self) -> str:
        return self.lane.fleet.name

    @property
    def offered(self) -> list[str]:
        """For the lander: the refs and pull requests in its gates, ticked or not."""
        return [*self.lane.pins, *self.lane.declined] if self.lane.fleet.stage is Stage.LAND else []

    @cached_property
    def made(self) -> set[str]:
        """The commits that it created."""
        return {update.commit for update in (*self.traced, *self.logged) if update.creates}

    @cached_property
    def authored(self) -> set[str]:
        """Those that are no copy or merge of others."""
        return {update.commit for update in (*self.traced, *self.logged) if update.authors}

    @cached_property
    def pushed(self) -> set[str]:
        """The names of the remote branches that it pushed to."""
        return {branch_name(update.ref) for update in self.traced if update.pushes}


def trace_folder(folder: str) -> str:
    return os.path.join(folder, "trace")


def held_by(lane: LaneEvidence, paths: Mapping[str, str]) -> list[str]:
    """The keys of those real `paths` that are in the lane's worktree or workspace."""
    folders = tuple(os.path.realpath(own) + os.sep for own in (lane.worktree, lane.workspace))
    return [key for key, path in paths.items() if (path + os.sep).startswith(folders)]


def with_prefix(lane: LaneEvidence, refs: Iterable[str]) -> list[str]:
    prefix = BRANCHES + lane.branch_prefix
    return [ref for ref in refs if ref.startswith(prefix)] if lane.branch_prefix else []


def read_activity(baseline: Baseline, lanes: Sequence[LaneEvidence], refs: Mapping[str, str]) -> list[Activity]:
    """One call to git for all of `lanes`. `refs` are the repository's branches now."""
    worktrees = worktree_heads(baseline.common_dir)
    heads = [held_by(lane, worktrees) for lane in lanes]
    branches = [with_prefix(lane, refs) for lane in lanes]
    logs = read_reflogs(baseline.git, {ref for own in (*heads, *branches) for ref in own})
    return [
        Activity(
            lane,
            traced=traced_updates(trace_folder(lane.folder)),
            logged=[entry.update for ref in (*own_heads, *own_branches) for entry in logs[ref]],
            heads=[logs[head][-1].update.commit for head in own_heads if logs[head]],
        )
        for lane, own_heads, own_branches in zip(lanes, heads, branches, strict=True)
    ]
