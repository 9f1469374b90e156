"""Source regions. Paths overlap by whole components: `src/a` covers `src/a/x.py`, not `src/ab.py`."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

ROOT = "."


class Overlap(NamedTuple):
    path: str
    """The first path that lies in both regions."""
    more: bool


def region(path: str) -> str:
    """`path` in one spelling. A pattern stands for the whole folder above its first `*`."""
    fixed, star, _ = path.partition("*")
    return posixpath.normpath((fixed.rpartition("/")[0] if star else fixed).lstrip("/"))


def covers(folder: str, path: str) -> bool:
    """Whether `path` is `folder` or lies under it. Both are spelled as `region` spells them."""
    return folder == ROOT or f"{path}/".startswith(f"{folder}/")


def overlaps(regions: Sequence[Sequence[str]]) -> dict[tuple[int, int], Overlap]:
    """For each pair of indexes into `regions`, the lower first, where they overlap. Linear in the paths."""
    first: dict[tuple[int, int], str] = {}
    met, met_again = [0] * len(regions), [0] * len(regions)
    for path, owners, coverers in _shared_paths(regions):
        for owner in _members(owners):
            others = coverers & ~(1 << owner)
            met_again[owner] |= others & met[owner]
            for other in _members(others & ~met[owner]):
                first.setdefault((min(owner, other), max(owner, other)), path)
            met[owner] |= others
    return {
        (low, high): Overlap(path, bool((met_again[low] >> high | met_again[high] >> low) & 1))
        for (low, high), path in first.items()
    }


def _shared_paths(regions: Sequence[Sequence[str]]) -> list[tuple[str, int, int]]:
    """Each path that two regions cover, with those that name it and those that cover it, as bit sets."""
    owners: dict[str, int] = {}
    spelled = cache(region)
    for index, paths in enumerate(regions):
        for path in map(spelled, filter(None, paths)):
            owners[path] = owners.get(path, 0) | 1 << index

    @cache
    def covering(folder: str) -> int:
        found = owners.get(ROOT, 0)
        while folder:
            found |= owners.get(folder, 0)
            folder = folder.rpartition("/")[0]
        return found

    covered = ((path, named, named | covering(path.rpartition("/")[0])) for path, named in owners.items())
    return sorted(entry for entry in covered if entry[2].bit_count() > 1)


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
