"""The recent part of the commit graph, read once and walked in memory."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from engine.hosts.git.command import Git


@dataclass(frozen=True)
class Graph:
    parents: dict[str, list[str]]
    """Newest commit first."""
    committed_at: dict[str, int]

    @classmethod
    def read(cls, git: Git, tips: Iterable[str], beyond: Iterable[str]) -> "Graph":
        """What `tips` reach and `beyond` do not. Commits that the repository lacks are left out, and never fetched."""
        revisions = [*(f"{tip}\n" for tip in set(tips) if tip), *(f"^{old}\n" for old in set(beyond) if old)]
        options = ("--ignore-missing", "--missing=allow-any", "--topo-order", "--parents", "--timestamp")
        rows = [
            line.split() for line in git("rev-list", *options, "--stdin", "--", stdin="".join(revisions)).splitlines()
        ]
        return cls({row[1]: row[2:] for row in rows}, {row[1]: int(row[0]) for row in rows})

    def reach(self, tips: Iterable[str], stop: Collection[str] = ()) -> set[str]:
        """`tips` and their ancestors, going no further than the commits in `stop`."""
        found: set[str] = set()
        pending = list(tips)
        while pending:
            commit = pending.pop()
            if commit in self.parents and commit not in found and commit not in stop:
                found.add(commit)
                pending += self.parents[commit]
        return found

    def boundary(self, commits: Collection[str]) -> set[str]:
        """The parents of `commits` that are not among them."""
        return {parent for commit in commits for parent in self.parents[commit] if parent not in commits}

    def newest_first(self, commits: Collection[str]) -> list[str]:
        return [commit for commit in self.parents if commit in commits]

    def steps(self, commits: Iterable[str]) -> list[tuple[str, str]]:
        """Each of `commits` that is neither a merge nor a root, with its parent."""
        return [(commit, self.parents[commit][0]) for commit in commits if len(self.parents[commit]) == 1]

    def fork_point(self, git: Git, commits: Collection[str]) -> str | None:
        """Where a line of work left the rest of history, or last merged it."""
        boundary = sorted(self.boundary(commits))
        if len(boundary) > 1:
            boundary = git("merge-base", "--independent", *boundary).split()
        return next(iter(boundary), None)
