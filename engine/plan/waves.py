"""Waves and edges, which come from the stage and never from a choice."""

from collections.abc import Sequence

import networkx as nx

from engine.config.model import Stage
from engine.plan.queues import Candidate

WAVES = {
    Stage.TRUST: 0,
    Stage.IDEATE: 1,
    Stage.INTAKE: 2,
    Stage.SWEEP: 2,
    Stage.DECIDE: 3,
    Stage.BUILD: 4,
    Stage.MEASURE: 5,
    Stage.LAND: 6,
}
SPINE = (Stage.IDEATE, Stage.INTAKE, Stage.DECIDE, Stage.BUILD)
"""Each feeds the next."""
OFF_THE_SPINE = (Stage.SWEEP, Stage.MEASURE)
"""Nothing but the lander waits for these."""


def _stage_graph() -> "nx.DiGraph[Stage]":
    graph: nx.DiGraph[Stage] = nx.DiGraph()
    nx.add_path(graph, (Stage.TRUST, *SPINE))
    graph.add_edges_from((Stage.TRUST, stage) for stage in OFF_THE_SPINE)
    graph.add_edges_from((stage, Stage.LAND) for stage in Stage if stage is not Stage.LAND)
    return graph


_STAGES = _stage_graph()


def dependencies(lanes: Sequence[Candidate]) -> dict[Stage, list[str]]:
    """The lanes that each stage follows. With a stage absent, its dependents follow what it followed."""
    graph = _STAGES.copy()
    for absent in set(Stage) - {lane.stage for lane in lanes}:
        graph.add_edges_from([(before, after) for before in graph.pred[absent] for after in graph.succ[absent]])
        graph.remove_node(absent)
    followed = {stage: set(graph.pred[stage]) for stage in graph}
    return {stage: [lane.name for lane in lanes if lane.stage in followed[stage]] for stage in graph}
