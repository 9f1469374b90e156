"""Which verified refs still wait: not landed by any route, not deleted, not moved."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.errors import UserError
from engine.hosts.git.command import Git
from engine.hosts.git.graph import Graph
from engine.hosts.git.merges import trial_merges
from engine.hosts.git.objects import object_ids
from engine.hosts.git.patches import patch_ids
from engine.hosts.git.reflogs import branch_tips
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import forge_of
from engine.lane.documents import Mergeable
from engine.report import history
from engine.store.database import Store


class Standing(NamedTuple):
    waiting: list[Mergeable]
    unlanded: list[Mergeable]
    """Those, and the deleted, closed or moved refs whose work another may still hold."""
    graph: Graph
    """Their commits that the base lacks."""
    against_base: dict[str, frozenset[str]]
    """For each unlanded ref, the paths in which it conflicts with the base."""
    notes: list[str]


def standing(
    store: Store, repository: Repository, base_branch: str, refs: Sequence[Mergeable], env: Mapping[str, str]
) -> Standing:
    """Work that reached the remote's base counts as landed, although the local one may be behind."""
    git, remote = repository.git, repository.remote(base_branch)
    tips = branch_tips(git, remote)
    names = (f"refs/heads/{base_branch}", f"refs/remotes/{remote}/{base_branch}")
    bases = list(dict.fromkeys(tips[name] for name in names if name in tips))
    if not bases:
        gone = f"The base branch {base_branch} no longer exists, so nothing is in the merge order."
        return Standing([], [], Graph({}, {}), {}, [gone])
    closed = history.closed_pulls(store, repository.common_dir)
    present = {ref.ref for ref in refs if (ref.ref in tips or ref.pr) and (ref.run, ref.pr) not in closed}
    graph = Graph.read(git, (ref.commit for ref in refs if ref.ref in present), bases)
    against_base = _unless_squashed(git, [ref for ref in refs if ref.commit in graph.parents], bases, graph, env)
    unlanded = [ref for ref in refs if ref.ref in against_base]
    offered = [ref for ref in unlanded if ref.ref in present]
    pulls, notes = _pull_heads(store, repository, base_branch, [ref for ref in offered if ref.pr])
    waiting = []
    for ref in offered:
        head = pulls.get(ref.ref, tips.get(ref.ref, ref.commit))
        if head == ref.commit:
            waiting.append(ref)
        elif head:
            notes.append(f"{ref.ref} has moved since run {ref.run} verified it, so it is not in the merge order.")
    return Standing(waiting, unlanded, graph, against_base, notes)


def _unless_squashed(
    git: Git, refs: Sequence[Mergeable], bases: Sequence[str], graph: Graph, env: Mapping[str, str]
) -> dict[str, frozenset[str]]:
    """The conflicts of each ref with the base, leaving out those whose merge would give the base's own tree."""
    trees = set(object_ids(git, [f"{base}^{{tree}}" for base in bases]).values()) if refs else set()
    merges = iter(trial_merges(git, [(base, ref.commit) for ref in refs for base in bases], env))
    conflicts = {}
    for ref in refs:
        tried = [next(merges) for _ in bases]
        if not any(merge.tree in trees and not merge.conflicts for merge in tried):
            conflicts[ref.ref] = tried[0].conflicts
    copied = _copied_to_base(git, [ref for ref in refs if conflicts.get(ref.ref)], bases, graph)
    return {ref: paths for ref, paths in conflicts.items() if ref not in copied}


def _copied_to_base(git: Git, refs: Sequence[Mergeable], bases: Sequence[str], graph: Graph) -> set[str]:
    """A squashed or rebased branch conflicts once the base edits its lines again; then only its patch tells."""
    if not refs:
        return set()
    commits = {ref: graph.reach([ref]) for ref in {ref.commit for ref in refs}}
    forks = {tip: fork for tip, own in commits.items() if (fork := graph.fork_point(git, own))}
    oldest = git.attempt("merge-base", "--octopus", *set(forks.values())).stdout.split()
    since = Graph.read(git, bases, oldest)
    on_base = {patch for _, patch in patch_ids(git, since.steps(since.parents))}
    squashed = {tip for tip, patch in patch_ids(git, list(forks.items())) if patch in on_base}
    steps = dict(patch_ids(git, graph.steps(set().union(*commits.values()))))
    patches = {tip: {steps[commit] for commit in own if commit in steps} for tip, own in commits.items()}
    return {ref.ref for ref in refs if ref.commit in squashed or set() < patches[ref.commit] <= on_base}


def _pull_heads(
    store: Store, repository: Repository, base_branch: str, refs: Sequence[Mergeable]
) -> tuple[dict[str, str | None], list[str]]:
    """Each ref's commit as the forge has it, or None if its pull request is closed; and why the forge did not say."""
    heads: dict[str, str | None] = {}
    if not refs or not (forge := forge_of(repository, base_branch)):
        return heads, []
    for ref in refs:
        try:
            pull = forge.pull(ref.pr or ref.ref)
        except UserError as error:
            return heads, [f"Pull requests in the merge order are taken to be still open: {error.cause}"]
        heads[ref.ref] = pull.head_commit if pull and pull.state == "open" else None
        if not heads[ref.ref]:
            history.remember_closed(store, repository.common_dir, ref)
    return heads, []
