"""What has happened to the base branch, here and on its remote, since the baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from engine.hosts.git.graph import Graph
from engine.hosts.git.reflogs import STASH, LogEntry, RefUpdate, commit_before_log, read_reflogs
from engine.verify.activity import Activity
from engine.verify.baseline import Baseline, entries_since


@dataclass(frozen=True)
class Move:
    """One change to the local base, or one push to the remote base."""

    update: RefUpdate
    previous: str
    by: Activity | None
    """None if no lane's trace has it."""


@dataclass(frozen=True)
class BaseHistory:
    baseline: Baseline
    graph: Graph
    """Everything newer than the baseline's base that the base or a lane has held."""
    moves: list[Move]
    """Oldest first, the local ones before the remote ones."""
    local_tip: str
    upstream_tips: list[str]
    """The remote base now, and as fetched from any remote."""
    stash: list[str]

    @cached_property
    def on_base(self) -> set[str]:
        return self.graph.reach([self.local_tip, *self.upstream_tips])

    @cached_property
    def ever_on_base(self) -> set[str]:
        """Also what was taken off again."""
        return self.on_base | self.graph.reach(move.update.commit for move in self.moves)

    def brought(self, move: Move) -> set[str]:
        """What a lane's move put on the base. Carrying over what others had put on its other side is not that."""
        if move.update.pushes:
            local = (other for other in self.moves if self._is_local(other) and not other.update.pulls)
            return self._cargo[move] - self._cargo_of(other for other in local if other.by is not move.by)
        pushed = self._cargo_of(other for other in self.moves if other.update.pushes and other.by is move.by)
        return self._cargo[move] - (self._ever_upstream - pushed)

    def predates(self, commit: str) -> bool:
        """Whether `commit` was on the base before the run."""
        return commit not in self.graph.parents and self.baseline.git.commit_of(commit) is not None

    def dropped(self, move: Move) -> Graph:
        """What the move took off the base."""
        if not move.previous or move.previous in {move.update.commit, *self.graph.boundary(self._cargo[move])}:
            return Graph({}, {})
        return Graph.read(self.baseline.git, [move.previous], [move.update.commit])

    @cached_property
    def _cargo(self) -> dict[Move, set[str]]:
        reach = self.graph.reach
        return {move: reach([move.update.commit], stop=reach([move.previous])) for move in self.moves}

    @cached_property
    def _ever_upstream(self) -> set[str]:
        fetched = [move.update.commit for move in self.moves if not self._is_local(move)]
        return self.graph.reach([*self.upstream_tips, *fetched])

    def _is_local(self, move: Move) -> bool:
        return move.update.ref == self.baseline.local_ref

    def _cargo_of(self, moves: Iterable[Move]) -> set[str]:
        return {commit for move in moves for commit in self._cargo[move]}


def read_base_history(
    baseline: Baseline, lanes: Sequence[Activity], refs: Mapping[str, str], remote_tip: str | None, also: Iterable[str]
) -> BaseHistory:
    """`also` are more commits for the graph to hold."""
    logs = read_reflogs(baseline.git, [*baseline.base_refs, STASH])
    moves = [move for ref in baseline.base_refs for move in _moves(baseline, ref, logs[ref], lanes)]
    local_tip = refs.get(baseline.local_ref, "")
    upstream = [commit for ref, commit in refs.items() if baseline.is_base(ref) and ref != baseline.local_ref]
    upstream += [remote_tip] if remote_tip else []
    tips = [local_tip, *upstream, *also, *(move.update.commit for move in moves)]
    graph = Graph.read(baseline.git, [*tips, *(commit for lane in lanes for commit in lane.made)], baseline.settled)
    return BaseHistory(baseline, graph, moves, local_tip, upstream, [entry.update.commit for entry in logs[STASH]])


def _moves(baseline: Baseline, ref: str, log: list[LogEntry], lanes: Sequence[Activity]) -> Iterator[Move]:
    """A trace also covers the lane's clones, so an update counts only if this repository's reflog has it too."""
    traced = {update: lane for lane in lanes for update in lane.traced if update.ref == ref}
    entries, previous = entries_since(baseline, ref, log), baseline.base_tips.get(ref, "")
    if entries and len(entries) == len(log):
        # The log was off or has expired, so the ref may have moved between the baseline and its first entry.
        previous = commit_before_log(baseline.git, ref, log) or previous
    for update, _ in entries:
        by = traced.get(update)
        yield Move(update, previous, by if ref == baseline.local_ref or update.pushes else None)
        previous = update.commit
