"""A plan that no run follows: `run --report-only`."""

from engine.conduct.assignments import assignment_for
from engine.conduct.choosing import fleets_to_probe
from engine.conduct.places import PROBING, Places, new_token
from engine.conduct.probing import probe_all
from engine.conduct.rules.confirm import nothing_installed
from engine.conduct.view import Setup
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.plan.derive import derive
from engine.plan.model import Plan, ProbeStatus
from engine.report.merge_order import waiting_to_land
from engine.store.database import Store
from engine.store.locks import Lock


def preview_plan(store: Store, repository: Repository, setup: Setup) -> Plan:
    places = Places(store.home, None, new_token())
    waiting = waiting_to_land(store, repository, setup.base_branch, setup.config)
    contexts = {it: assignment_for(store, repository, setup, places, it, waiting) for it in fleets_to_probe(setup)}
    with Lock(places.file(PROBING)):
        probes = probe_all(setup, contexts, places)
    missing = {fleet: probe.detail for fleet, probe in probes.items() if probe.status is ProbeStatus.MISSING}
    if len(missing) == len(probes):
        raise UserError(nothing_installed(missing))
    return derive(setup.config.fleets, probes, setup.choices)
