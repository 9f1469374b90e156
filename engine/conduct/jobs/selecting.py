"""Probing for a run."""

import os

from engine.conduct.jobs.assigning import assignment
from engine.conduct.jobs.desk import Desk
from engine.conduct.ledger import dump
from engine.conduct.places import new_token
from engine.conduct.rules import effects, events
from engine.plan.model import Exclusion, Probe, ProbeStatus, Reason


def probe(desk: Desk, job: effects.ProbeFleet) -> events.Probed:
    found = _probe(desk, job.fleet, "probe")
    with desk.store.transaction():
        desk.put("probe", dump(found), job.fleet)
        desk.put("depth", dump(found.model_copy(update={"items": []})), job.fleet)
    return events.Probed(fleet=job.fleet, missing=found.detail if found.status is ProbeStatus.MISSING else None)


def reprobe(desk: Desk, job: effects.Reprobe) -> events.Reprobed:
    """The lane runs only if there is work, or nobody can say that there is none."""
    found, skip = _probe(desk, job.fleet, "lane"), None
    if found.status in (ProbeStatus.FAILED, ProbeStatus.MISSING):
        skip = Exclusion(fleet=job.fleet, reason=Reason.PROBE_FAILED, detail=f"probed again, it failed: {found.detail}")
    elif found.depth == 0 and not found.unavailable:
        skip = Exclusion(fleet=job.fleet, reason=Reason.EMPTY, detail="probed again at its wave, it had nothing to do")
    return events.Reprobed(fleet=job.fleet, skip=skip)


def _probe(desk: Desk, fleet: str, stage: str) -> Probe:
    folder = os.path.join(desk.places.probes, new_token())  # a killed conductor's attempt may still be running
    return desk.shared.prober.probe(assignment(desk, fleet), folder, desk.shared.cancel(stage, fleet))
