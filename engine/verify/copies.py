"""Recognising work that was squashed, rebased or cherry-picked, and merges that add nothing of their own."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from engine.hosts.git.command import Git
from engine.hosts.git.graph import Graph
from engine.hosts.git.patches import Span, changed_paths, merge_residues, patch_ids


@dataclass(frozen=True)
class Copies:
    """Changes to `generated` paths are disregarded throughout."""

    git: Git
    graph: Graph
    generated: Collection[str] = ()

    def by_patch(self, commits: Iterable[str], originals: Iterable[Span]) -> dict[str, set[str]]:
        """Those of `commits` that make the same change as one of `originals`, each with the originals' commits."""
        if not (candidates := patch_ids(self.git, self.graph.steps(commits), self.generated)):
            return {}
        sources = defaultdict(set)
        for commit, patch in patch_ids(self.git, list(set(originals)), self.generated):
            sources[patch].add(commit)
        return {commit: sources[patch] for commit, patch in candidates if patch in sources}

    def of_heads(self, commits: Collection[str], heads: Collection[str]) -> dict[str, set[str]]:
        """Those of `commits` that copy all of a head, or one commit in its history, each with what it copies."""
        heads = [head for head in heads if head in self.graph.parents]
        if not commits or not heads:
            return {}
        wholes = [whole for head in heads if (whole := self.whole(self.graph.reach([head]), head))]
        found = self.by_patch(commits, [*self.graph.steps(self.graph.reach(heads)), *wholes])
        return found | self._squashes([commit for commit in commits if commit not in found], wholes)

    def whole(self, work: Collection[str], head: str) -> Span | None:
        """The span that a squash of `work`, which ends in `head`, would have."""
        start = self.graph.fork_point(self.git, work)
        return (head, start) if start else None

    def plain_merges(self, commits: Iterable[str]) -> set[str]:
        """The merges among `commits` that hold nothing but their parents' work and the resolution of conflicts."""
        merges = [(commit, *pair) for commit in commits if len(pair := self.graph.parents[commit]) == 2]
        return {commit for commit, _ in self._reproduced([(merge[0], merge[1], merge[2]) for merge in merges])}

    def regenerations(self, commits: Iterable[str]) -> set[str]:
        steps = self.graph.steps(commits)
        changes = changed_paths(self.git, steps)
        return {commit for (commit, _), paths in zip(steps, changes, strict=True) if paths and not self._sources(paths)}

    def _squashes(self, commits: Collection[str], wholes: list[Span]) -> dict[str, set[str]]:
        """A squash has a patch of its own when the base already held part of the work."""
        if not (steps := self.graph.steps(commits)):
            return {}
        paths = [self._sources(changes) for changes in changed_paths(self.git, [*steps, *wholes])]
        trials = [
            (commit, parent, head)
            for (commit, parent), changed in zip(steps, paths, strict=False)
            for (head, _), offered in zip(wholes, paths[len(steps) :], strict=True)
            if changed and changed <= offered
        ]
        return {commit: {head} for commit, head in self._reproduced(trials)}

    def _reproduced(self, trials: list[tuple[str, str, str]]) -> list[tuple[str, str]]:
        residues = zip(trials, merge_residues(self.git, trials), strict=True)
        return [(commit, theirs) for (commit, _, theirs), residue in residues if not self._sources(residue)]

    def _sources(self, paths: Iterable[str]) -> set[str]:
        return {path for path in paths if not any(map(PurePosixPath(path).is_relative_to, self.generated))}
