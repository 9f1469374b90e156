"""What the plan flags without asking."""

from collections.abc import Sequence
from itertools import pairwise

from engine.config.model import Stage
from engine.plan.forks import red_checks
from engine.plan.model import NONE_INSTALLED, CiSignal, ProbeStatus
from engine.plan.queues import Candidate, ci_signal, in_stage
from engine.plan.waves import SPINE

_FAR_DEEPER = 5
"""Passes."""


def warnings(fleets: Sequence[Candidate], lanes: Sequence[Candidate]) -> list[str]:
    if none_installed(fleets):
        return [NONE_INSTALLED]
    unread = [ci_state(fleets)] if ci_signal(fleets) is CiSignal.UNREAD else []
    return [*unread, *far_deeper_than_one_pass(lanes), *feeder_is_empty(fleets, lanes), *counted_in_part(lanes)]


def none_installed(fleets: Sequence[Candidate]) -> bool:
    return all(fleet.probe.status is ProbeStatus.MISSING for fleet in fleets)


def ci_state(fleets: Sequence[Candidate]) -> str:
    """The CI signal, in a sentence."""
    trust = in_stage(fleets, Stage.TRUST)
    if not trust:
        return "The CI signal is unread: the roster has no trust fleet."
    if trust.depth is not None:
        return f"The CI signal is red: {red_checks(trust)}." if trust.depth else "The CI signal is green."
    why = {ProbeStatus.MISSING: f"{trust.name} is missing", ProbeStatus.FAILED: f"the probe of {trust.name} failed"}
    return f"The CI signal is unread: {why.get(trust.probe.status, f'the depth of {trust.name} is unknown')}."


def far_deeper_than_one_pass(lanes: Sequence[Candidate]) -> list[str]:
    """A recipe that only files has no such limit: it files everything at once."""
    return [
        f"The queue of {lane.name} ({lane.depth}) is far deeper than one pass; most of it will be left."
        for lane in lanes
        if (lane.depth or 0) > _FAR_DEEPER * lane.fleet.batch and (lane.emits_branches or not lane.fleet.queue)
    ]


def feeder_is_empty(fleets: Sequence[Candidate], lanes: Sequence[Candidate]) -> list[str]:
    spine = [fleet for stage in SPINE if (fleet := in_stage(fleets, stage))]
    return [
        f"{fed.name} is fed by {feeder.name}, whose queue is empty; it will work only on what it has already."
        for feeder, fed in pairwise(spine)
        if feeder.depth == 0 and in_stage(lanes, fed.stage)
    ]


def counted_in_part(lanes: Sequence[Candidate]) -> list[str]:
    return [
        f"The queue of {lane.name} may be deeper than {lane.depth}: {'; '.join(lane.probe.unavailable)}."
        for lane in lanes
        if lane.depth and lane.probe.unavailable
    ]
