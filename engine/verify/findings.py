"""What one audit has found so far. Each signal accounts for commits, which later signals then leave alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.verify.activity import Activity
from engine.verify.base_history import BaseHistory
from engine.verify.copies import Copies
from engine.verify.model import Violation


@dataclass
class Findings:
    history: BaseHistory
    copies: Copies
    lanes: Sequence[Activity]
    exempt: set[str]
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    accounted: set[str] = field(default_factory=set)
    """Commits on the base for which we know who answers."""
    accounted_heads: set[str] = field(default_factory=set)
    """Ticked refs and merged pull requests: the same holds for their copies."""

    def account_for(self, heads: Iterable[str]) -> None:
        self.accounted_heads.update(heads)
        self.accounted |= self.history.graph.reach(self.accounted_heads)

    def unexempted(self, commits: set[str]) -> list[str]:
        """Newest first."""
        return self.history.graph.newest_first(commits - self.exempt) if commits else []

    def report(self, lane: Activity, commits: list[str], detail: str, *, suspected: bool = False) -> None:
        """It is a violation only if it names a commit that is not exempt."""
        violation = Violation(fleet=lane.fleet, commits=commits, detail=detail, suspected=suspected)
        if set(commits) - self.exempt and violation not in self.violations:
            self.violations.append(violation)

    def unauthorized(self, lane: Activity, commits: set[str]) -> set[str]:
        """`commits`, less ticked refs, their copies and regeneration. A plain merge counts by what it merges."""
        pins = lane.lane.pins.values()
        stray = commits - self.history.graph.reach(pins)
        merges = self.copies.plain_merges(stray)
        if pins:
            stray -= self.copies.regenerations(stray & lane.made)
            stray -= self.copies.of_heads(stray - merges, pins).keys()
        work = stray - merges
        return work | {merge for merge in merges if work and work & self._merged_by(merge)}

    def _merged_by(self, merge: str) -> set[str]:
        graph = self.history.graph
        ours, theirs = graph.parents[merge]
        return graph.reach([theirs], stop=graph.reach([ours]))
