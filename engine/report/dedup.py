"""Which filings are one defect. When in doubt, they stay apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from engine.report.wording import Wording, likeness, wording

_LINES_OFF = 5
_NEIGHBOURS = 40
"""How many others one filing is compared with at most, which keeps the work linear in a crowded file."""
_SAME_LINE, _NEARBY, _NO_LINE = 0.5, 0.6, 0.75
"""The likeness that makes two filings one, by how well their places agree."""


class Sighting(NamedTuple):
    """One filing, with its path from the repository's root."""

    fleet: str
    title: str
    path: str | None = None
    line: int | None = None
    rule: str | None = None


class _Claim(NamedTuple):
    """The filings that say the very same of the same place."""

    line: int | None
    wording: Wording
    fleets: set[str]
    indexes: list[int]


def same_defects(sightings: Sequence[Sighting]) -> list[list[int]]:
    """The indexes of `sightings`, in one ascending list a defect."""
    read = cache(wording)
    files: dict[str | None, dict[tuple[int | None, str, str | None], _Claim]] = defaultdict(dict)
    for index, (fleet, title, path, line, rule) in enumerate(sightings):
        claim = files[path].setdefault((line, title, rule), _Claim(line, read(title, rule), set(), []))
        claim.fleets.add(fleet)
        claim.indexes.append(index)
    return sorted(group for claims in files.values() for group in _group(list(claims.values())))


def _group(claims: list[_Claim]) -> list[list[int]]:
    """Join the closest and most alike first. One fleet's two filings are two defects, so they never share a group."""
    leaders = list(range(len(claims)))
    groups = {number: [number] for number in leaders}
    refused = set()
    for link in _links(claims):
        one, other = sorted(leaders[number] for number in link)
        if one == other or (one, other) in refused:
            continue
        if all(_may_be_one(claims[a], claims[b]) for a, b in product(groups[one], groups[other])):
            for number in groups.pop(other):
                leaders[number] = one
                groups[one].append(number)
        else:
            refused.add((one, other))
    return [sorted(index for number in group for index in claims[number].indexes) for group in groups.values()]


def _links(claims: list[_Claim]) -> list[tuple[int, int]]:
    """The pairs that are alike enough, best first."""
    links = []
    for one, other in {*_nearby(claims), *_unplaced(claims)}:
        first, second = claims[one], claims[other]
        if _may_be_one(first, second):
            apart = abs(first.line - second.line) if first.line and second.line else None
            alike = likeness(first.wording, second.wording)
            if alike >= (_NO_LINE if apart is None else _NEARBY if apart else _SAME_LINE):
                links.append((_LINES_OFF + 1 if apart is None else apart, -alike, one, other))
    doubtful = _matching_several(claims, [link[2:] for link in links if link[0] > _LINES_OFF])
    return [link[2:] for link in sorted(links) if link[2] not in doubtful or link[0] <= _LINES_OFF]


def _may_be_one(first: _Claim, second: _Claim) -> bool:
    if not first.fleets.isdisjoint(second.fleets) or first.wording.contradicts(second.wording):
        return False
    if not first.line or not second.line or first.line == second.line:
        return True
    same_rule_in_two_places = first.wording.rule and first.wording == second.wording
    return abs(first.line - second.line) <= _LINES_OFF and not same_rule_in_two_places


def _nearby(claims: list[_Claim]) -> Iterator[tuple[int, int]]:
    placed = sorted((claim.line, sorted(claim.wording.names), n) for n, claim in enumerate(claims) if claim.line)
    for start, (line, _, one) in enumerate(placed, 1):
        for other_line, _, other in placed[start : start + _NEIGHBOURS]:
            if other_line - line > _LINES_OFF:
                break
            yield one, other


def _unplaced(claims: list[_Claim]) -> Iterator[tuple[int, int]]:
    """Each filing without a line, and then one that shares an uncommon word with it."""
    if all(claim.line for claim in claims):
        return
    users = defaultdict(list)
    for number in sorted(range(len(claims)), key=lambda number: bool(claims[number].line)):
        for word in claims[number].wording.mentions:
            users[word].append(number)
    for numbers in users.values():
        if len(numbers) <= _NEIGHBOURS:
            yield from (pair for pair in combinations(numbers, 2) if not claims[pair[0]].line)


def _matching_several(claims: list[_Claim], pairs: list[tuple[int, int]]) -> set[int]:
    """The filings without a line that match several places, so that nobody can say which they mean."""
    places = defaultdict(set)
    for unplaced, other in pairs:
        if line := claims[other].line:
            places[unplaced].add(line)
    return {unplaced for unplaced, lines in places.items() if len(lines) > 1}
