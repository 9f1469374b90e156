"""What a ref changes, for people to read."""

from collections.abc import Collection
from typing import NamedTuple

from engine.errors import UserError
from engine.hosts.git.command import Git
from engine.hosts.git.graph import Graph


class Diffstat(NamedTuple):
    files: int = 0
    added: int = 0
    removed: int = 0


def diff_since_fork(root: str, base: str, ref: str) -> str:
    """The patch of `ref` since it left `base`. It runs no diff driver and writes no index."""
    git = Git(root)
    start, tip = git.commit_of(base), git.commit_of(ref)
    if not start or not tip:
        raise UserError(f"{ref if start else base} is not in this repository, so there is no diff to show.")
    fork = git.attempt("merge-base", start, tip).stdout.strip() or start
    return git("-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames", fork, tip)


def diffstats(git: Git, base: str, tips: Collection[str]) -> dict[str, Diffstat]:
    """What each commit of `tips` has changed since it left `base`. One that shares no history with it is left out."""
    graph = Graph.read(git, tips, [base])
    forks = {tip: graph.fork_point(git, graph.reach([tip])) if tip in graph.parents else tip for tip in tips}
    spans = "".join(f"{tip} {fork}\n" for tip, fork in forks.items() if fork)
    stats, tip = {}, ""
    for line in git("diff-tree", "--stdin", "--always", "-r", "--find-renames", "--numstat", stdin=spans).split("\n"):
        if line in forks:
            tip, stats[line] = line, Diffstat()
        elif line:
            added, removed = (int(number) if number.isdecimal() else 0 for number in line.split("\t")[:2])
            stats[tip] = Diffstat(stats[tip].files + 1, stats[tip].added + added, stats[tip].removed + removed)
    return stats
