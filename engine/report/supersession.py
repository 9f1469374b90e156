"""When a fresh branch takes the place of one that has gone stale."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from engine.lane.documents import Mergeable

SUPERSEDES = "supersedes:"
"""Starts a line of an evidence note that lists the refs which its branch replaces."""


def superseded(stale: Sequence[Mergeable], verified: Iterable[Mergeable]) -> dict[str, str]:
    """For each of the `stale` refs, which conflict with the base, the later ref of its fleet that replaces it.

    That is one whose record names it, or one for the same item that touches its paths.
    """
    by_name = {(ref.fleet, ref.ref): ref for ref in stale}
    by_item = defaultdict(list)
    for ref in stale:
        by_item[ref.fleet, ref.item].append(ref)
    replaced: dict[str, str] = {}
    for fresh in verified if stale else ():
        named = [by_name[key] for name in _named(fresh) if (key := (fresh.fleet, name)) in by_name]
        paths = set(fresh.paths)
        redone = [old for old in by_item.get((fresh.fleet, fresh.item), ()) if not paths.isdisjoint(old.paths)]
        replaced |= {old.ref: fresh.ref for old in named + redone if old.run < fresh.run}
    return replaced


def _named(fresh: Mergeable) -> list[str]:
    lines = (line for evidence in fresh.evidence for line in (evidence.note or "").splitlines())
    return [name for line in lines if line.startswith(SUPERSEDES) for name in line.removeprefix(SUPERSEDES).split()]
