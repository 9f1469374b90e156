"""Who collides on what, and what follows from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations

import networkx as nx

from engine.config.model import Emission
from engine.plan.model import Collision, Contention, PlannedMerge, QueueItem, Regeneration
from engine.plan.queues import Candidate
from engine.plan.regions import overlaps


@dataclass(frozen=True)
class _Claim:
    """What one fleet lays claim to. Its queue is compared by identity, as it may name tens of thousands of paths."""

    fleet: str
    sequences: tuple[str, ...]
    edits: tuple[str, ...] = ()
    queue_id: int = 0
    queue: Sequence[QueueItem] = field(default=(), compare=False)

    @classmethod
    def of(cls, fleet: Candidate) -> "_Claim":
        if not fleet.emits_branches:
            return cls(fleet.name, tuple(fleet.fleet.sequences))
        items = fleet.probe.items
        return cls(fleet.name, tuple(fleet.fleet.sequences), tuple(fleet.fleet.edits), id(items), items)

    @property
    def paths(self) -> list[str]:
        return [*self.edits, *(path for item in self.queue for path in item.paths)]


def conflict_graph(fleets: Sequence[Candidate]) -> "nx.Graph[str]":
    """An edge joins two fleets that need different waves; it has a `region` if their paths overlap. Frozen."""
    return _conflict_graph(tuple(map(_Claim.of, fleets)))


@lru_cache(maxsize=2)  # no choice changes it, and the console re-derives on every key
def _conflict_graph(claims: tuple[_Claim, ...]) -> "nx.Graph[str]":
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(claim.fleet for claim in claims)
    for takers in _shared((name, claim.fleet) for claim in claims for name in claim.sequences).values():
        graph.add_edges_from(combinations(takers, 2))
    graph.add_edges_from(
        (claims[one].fleet, claims[other].fleet, {"region": f"{path} and more" if more else path})
        for (one, other), (path, more) in sorted(overlaps([claim.paths for claim in claims]).items())
    )
    nx.freeze(graph)
    return graph


def contention_map(lanes: Sequence[Candidate], waves: Mapping[str, int], graph: "nx.Graph[str]") -> list[Contention]:
    """The collisions among `lanes`, which are in wave order. An empty map is a success."""

    def different_waves(fleets: list[str]) -> str:
        return "different waves: " + ", ".join([f"{fleet} in wave {waves[fleet]}" for fleet in fleets])

    classes: list[tuple[Collision, Iterable[tuple[str, list[str]]], Callable[[list[str]], str]]] = [
        (Collision.GENERATED, _generated(lanes).items(), lambda _: "merge in order, regenerating after each"),
        (Collision.SEQUENCE, _sequences(lanes).items(), different_waves),
        (Collision.REGION, _regions(lanes, graph), different_waves),
        (Collision.FILING, _filers(lanes).items(), lambda _: "deduplicated in the report"),
    ]
    return [
        Contention(collision=collision, fleets=fleets, surface=surface, resolution=resolve(fleets))
        for collision, found, resolve in classes
        for surface, fleets in found
    ]


def merge_order(lanes: Sequence[Candidate]) -> list[PlannedMerge]:
    """The lanes that emit branches, in wave order, each with the shared generated paths to regenerate after it."""
    shared = _generated(lanes)
    return [
        PlannedMerge(
            fleet=lane.name,
            regenerate=[
                Regeneration(path=path, command=how) for path, how in lane.fleet.generates.items() if path in shared
            ],
        )
        for lane in lanes
        if lane.emits_branches
    ]


def _generated(lanes: Sequence[Candidate]) -> dict[str, list[str]]:
    return _shared((path, lane.name) for lane in lanes for path in lane.fleet.generates)


def _sequences(lanes: Sequence[Candidate]) -> dict[str, list[str]]:
    return _shared((name, lane.name) for lane in lanes for name in lane.fleet.sequences)


def _regions(lanes: Sequence[Candidate], graph: "nx.Graph[str]") -> Iterator[tuple[str, list[str]]]:
    later = {lane.name for lane in lanes}
    for lane in lanes:
        later.remove(lane.name)
        for partner, edge in graph[lane.name].items():
            if partner in later and "region" in edge:
                yield edge["region"], [lane.name, partner]


def _filers(lanes: Sequence[Candidate]) -> dict[str, list[str]]:
    return _shared(("filings", lane.name) for lane in lanes if Emission.FILINGS in lane.fleet.emits)


def _shared(claims: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Of (surface, fleet) pairs, the surfaces that several fleets claim."""
    claimants = defaultdict(list)
    for surface, fleet in dict.fromkeys(claims):
        claimants[surface].append(fleet)
    return {surface: fleets for surface, fleets in claimants.items() if len(fleets) > 1}
