"""The merge order, as advice: what waits to land, what it stands on, and what the real diffs collide with."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import networkx as nx

from engine.config.model import Command, Config
from engine.hosts.git.command import Git
from engine.hosts.git.merges import scratch_objects, trial_merges
from engine.hosts.git.repository import Repository
from engine.lane.documents import Mergeable
from engine.plan.model import Regeneration
from engine.plan.regions import covers, overlaps
from engine.report import history
from engine.report.standing import Standing, standing
from engine.report.supersession import superseded
from engine.store.database import Store

MOST_TRIALS = 3000
"""A thousand branches on one file make half a million pairs; the newest are tried, and the report says so."""


class MergeOrder(NamedTuple):
    refs: list[Mergeable]
    notes: list[str]
    """What was left out or not checked."""


def waiting_to_land(store: Store, repository: Repository, base_branch: str, config: Config) -> list[Mergeable]:
    """The verified refs of every run on `base_branch` that have not landed, moved, gone or been superseded."""
    return merge_order(store, repository, base_branch, config).refs


def merge_order(store: Store, repository: Repository, base_branch: str, config: Config) -> MergeOrder:
    """A conflict that lies only in generated paths is not listed as one: the regeneration settles it."""
    verified = _verified(store, repository.common_dir, base_branch, config)
    if not verified:
        return MergeOrder([], [])
    generates = config.generates
    with scratch_objects(repository.git) as env:
        found = standing(store, repository, base_branch, verified, env)
        stale = {ref.ref: ref for ref in found.waiting if _by_hand(found.against_base[ref.ref], generates)}
        replaced = superseded(list(stale.values()), verified)
        refs = _stacked_last([ref for ref in found.waiting if ref.ref not in replaced], found)
        conflicts, untried = _conflicts(repository.git, refs, found.against_base, generates, env)
    steps = _regenerations(refs, config, found.against_base)
    ordered = [
        ref.model_copy(
            update={"regenerate": steps[ref.ref], "conflicts": [base_branch] * (ref.ref in stale) + conflicts[ref.ref]}
        )
        for ref in refs
    ]
    notes = [f"{old} conflicts with {base_branch} and is superseded by {fresh}." for old, fresh in replaced.items()]
    if untried:
        notes.append(f"Only the newest {MOST_TRIALS} pairs of overlapping refs were tried for conflicts.")
    return MergeOrder(ordered, found.notes + notes)


def _verified(store: Store, repo: str, base_branch: str, config: Config) -> list[Mergeable]:
    """Each ref once, as its latest run saw it: by run, wave, roster and item."""
    roster = {fleet.name: place for place, fleet in enumerate(config.fleets)}
    entries = history.remembered_refs(store, repo, base_branch)
    entries.sort(key=lambda it: (it.ref.run, it.wave, roster.get(it.ref.fleet, len(roster)), it.ref.fleet, it.position))
    refs: dict[str, Mergeable] = {}
    for ref, _, _ in entries:
        if (known := refs.pop(ref.ref, None)) and (known.run, known.commit) == (ref.run, ref.commit):
            ref = known.model_copy(update={"evidence": known.evidence + ref.evidence})
        refs[ref.ref] = ref
    return list(refs.values())


def _stacked_last(refs: Sequence[Mergeable], found: Standing) -> list[Mergeable]:
    """`refs` with `stands_on`: a stacked ref after what it stands on, and otherwise in the order given.

    It stands on a ref that the operator turned down too, so that landing it cannot bring that work in unseen.
    """
    at = defaultdict(list)
    for place, ref in enumerate(found.unlanded):
        at[ref.commit].append((place, ref.ref))
    stacks: nx.DiGraph[str] = nx.DiGraph()
    stacked = {}
    for ref in refs:
        below = found.graph.reach(found.graph.parents[ref.commit]) & at.keys()
        stands_on = [name for _, name in sorted(entry for commit in below for entry in at[commit])]
        stacked[ref.ref] = ref.model_copy(update={"stands_on": stands_on})
    stacks.add_nodes_from(stacked)
    stacks.add_edges_from((under, name) for name, ref in stacked.items() for under in ref.stands_on if under in stacked)
    places = {name: place for place, name in enumerate(stacked)}
    return [stacked[name] for name in nx.lexicographical_topological_sort(stacks, key=places.__getitem__)]


def _conflicts(
    git: Git,
    refs: Sequence[Mergeable],
    against_base: Mapping[str, frozenset[str]],
    generates: Mapping[str, Command],
    env: Mapping[str, str],
) -> tuple[dict[str, list[str]], bool]:
    """For each ref, those that it conflicts with; and whether some pairs went untried."""
    candidates = _overlapping(refs)
    pairs = list(islice(candidates, MOST_TRIALS))[::-1]
    conflicts: dict[str, list[str]] = {ref.ref: [] for ref in refs}
    merges = trial_merges(git, [(one.commit, other.commit) for one, other in pairs], env)
    for (one, other), merge in zip(pairs, merges, strict=True):
        # A newer ref holds the base's later commits, and what collides with those is not its doing.
        theirs = (against_base[one.ref] - set(other.paths)) | (against_base[other.ref] - set(one.paths))
        if _by_hand(merge.conflicts - theirs, generates):
            conflicts[one.ref].append(other.ref)
            conflicts[other.ref].append(one.ref)
    return conflicts, next(candidates, None) is not None


def _overlapping(refs: Sequence[Mergeable]) -> Iterator[tuple[Mergeable, Mergeable]]:
    """The pairs that touch the same paths and are not stacked, the newest first."""
    stands_on = [set(ref.stands_on) for ref in refs]
    for earlier, later in sorted(overlaps([ref.paths for ref in refs]), key=lambda pair: (-pair[1], -pair[0])):
        if refs[earlier].ref not in stands_on[later]:
            yield refs[earlier], refs[later]


def _regenerations(
    refs: Sequence[Mergeable], config: Config, against_base: Mapping[str, frozenset[str]]
) -> dict[str, list[Regeneration]]:
    """A step after each ref that touches a generated path which it shares: with a fleet, a ref or the base."""
    generates = config.generates
    touched = {ref.ref: _generated(ref.paths, generates) for ref in refs}
    declarers = Counter(path for fleet in config.fleets for path in fleet.generates)
    touchers = Counter(path for paths in touched.values() for path in paths)
    return {
        ref: [
            Regeneration(path=path, command=generates[path])
            for path in paths
            if declarers[path] > 1 or touchers[path] > 1 or any(covers(path, hit) for hit in against_base[ref])
        ]
        for ref, paths in touched.items()
    }


def _generated(paths: Sequence[str], generates: Mapping[str, Command]) -> list[str]:
    return [generated for generated in generates if any(covers(generated, path) for path in paths)]


def _by_hand(conflicts: frozenset[str], generates: Mapping[str, Command]) -> bool:
    """Whether any of `conflicts` lies outside the generated paths."""
    return any(not any(covers(generated, path) for generated in generates) for path in conflicts)
