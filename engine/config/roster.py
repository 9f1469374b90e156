"""From the tables that were written to the roster: the catalogue's entries, the defaults, and what must hold."""

import os
from collections.abc import Mapping, Sequence

from engine.config.catalogue import Shelf, catalogue, shelf
from engine.config.documents import key_path
from engine.config.file import AgentTable, FleetTable
from engine.config.model import AgentSettings, Emission, Fleet, Stage
from engine.config.skills import REPORT_ONLY, find_skill
from engine.errors import BAD_USAGE, UserError, nearest

_SUPPLIES = ("command", "skill", "queue")
_REMEDIES = ("fix", "prompt")
_AGENT_KEYS = frozenset(AgentTable.model_fields)


def resolve_roster(tables: Mapping[str, FleetTable] | None, agent: AgentTable, root: str) -> list[Fleet]:
    """The fleets that were written; else the harness family if any of it is installed; else the starter fleets."""
    if tables is None:
        family = resolve_roster(shelf(Shelf.HARNESS), agent, root)
        installed = any(find_skill(fleet, root) for fleet in family)
        return family if installed else resolve_roster(shelf(Shelf.STARTERS), agent, root)
    roster = [_fleet(*_with_catalogue(name, table), agent, root) for name, table in tables.items()]
    _one_fleet_a_stage(roster)
    return roster


def _with_catalogue(name: str, table: FleetTable) -> tuple[str, FleetTable]:
    """A table with no command, skill or queue is the catalogue's entry, with these overrides."""
    if _given(table, _SUPPLIES):
        return name, table
    entries = catalogue()
    if not (entry := entries.get(name.casefold())):
        cause = "has no `command`, `skill` or `queue`, and the catalogue has no fleet of that name"
        raise _refusal(name, cause, nearest(name, list(entries)))
    overrides = {key: getattr(table, key) for key in table.model_fields_set}
    if _given(table, _REMEDIES):
        overrides = dict.fromkeys((*_REMEDIES, "emits")) | overrides
    return name.casefold(), entry.model_copy(update=overrides)


def _fleet(name: str, table: FleetTable, agent: AgentTable, root: str) -> Fleet:
    _keys_agree(name, table)
    written = {key: value for key, value in table if value is not None and key not in _AGENT_KEYS}
    fleet = Fleet.model_validate({**written, "name": name, "agent": _agent(table, agent)})
    emits = list(dict.fromkeys(fleet.emits or _default_emits(fleet)))
    return fleet.model_copy(update={"emits": emits, "report_only": _has_probe(fleet, table.report_only, root)})


def _keys_agree(name: str, table: FleetTable) -> None:
    for keys in (_SUPPLIES, _REMEDIES):
        if len(given := _given(table, keys)) > 1:
            raise _refusal(name, f"has both `{given[0]}` and `{given[1]}`", "Keep one of them.")
    if not table.queue and (strays := _given(table, (*_REMEDIES, "publish"))):
        raise _refusal(name, f"has `{strays[0]}`, which only a recipe takes", "Remove it, or give the fleet a `queue`.")
    if table.queue and table.report_only is False:
        raise _refusal(name, "is a recipe, whose `queue` is always its probe", "Remove `report_only`.")
    if table.queue and table.stage is Stage.LAND:
        raise _refusal(name, "is a recipe, and a recipe cannot land", "Give it another `stage`.")
    if table.emits == []:
        raise _refusal(name, "emits nothing, so it could not be verified", "Name a kind in `emits`, or remove the key.")
    if Emission.LANDS in (table.emits or []) and table.stage is not Stage.LAND:
        raise _refusal(name, "emits `lands`, which only the land stage may", 'Set stage = "land".')


def _agent(table: FleetTable, shared: AgentTable) -> AgentSettings:
    """`[agent]` under the fleet's own keys. A fleet on another backend inherits nothing, as the names differ."""
    inherited = AgentSettings.model_validate(shared.model_dump(exclude_none=True))
    base = inherited if table.backend in (None, inherited.backend) else AgentSettings()
    return base.model_copy(update=table.model_dump(include=set(_AGENT_KEYS), exclude_none=True))


def _default_emits(fleet: Fleet) -> list[Emission]:
    if fleet.stage is Stage.LAND:
        return [Emission.LANDS]
    if fleet.queue:
        return [Emission.BRANCHES, Emission.FILINGS] if fleet.fix or fleet.prompt else [Emission.FILINGS]
    return [kind for kind in Emission if kind is not Emission.LANDS]


def _has_probe(fleet: Fleet, declared: bool | None, root: str) -> bool:
    """A recipe always has; a skill if its flags say so, unless the catalogue knows that flag to be no probe."""
    if declared is not None:
        return declared
    if skill := find_skill(fleet, root):
        known = shelf(Shelf.HARNESS).get(os.path.basename(os.path.dirname(skill.path)))
        return REPORT_ONLY in skill.flags and not (known and known.report_only is False)
    return bool(fleet.queue)


def _one_fleet_a_stage(roster: Sequence[Fleet]) -> None:
    holders: dict[Stage, str] = {}
    for fleet in roster:
        if fleet.stage is not Stage.SWEEP and (other := holders.setdefault(fleet.stage, fleet.name)) != fleet.name:
            cause = f"has the stage `{fleet.stage}`, and so has {other!r}"
            raise _refusal(fleet.name, cause, "Every stage but sweep takes one fleet at most.")


def _given(table: FleetTable, keys: Sequence[str]) -> list[str]:
    return [key for key in keys if getattr(table, key) is not None]


def _refusal(name: str, cause: str, remedy: str) -> UserError:
    return UserError(f"{key_path(['fleets', name])} {cause}.", remedy, exit_code=BAD_USAGE)
