"""The plan being tuned: the operator's choices, what they derive, and what the last one moved."""

from collections.abc import Mapping, Sequence

from engine.config.model import Fleet
from engine.limits import MAX_FLEETS, MAX_SLOTS
from engine.plan.derive import derive, with_defaults
from engine.plan.model import Choices, Exclusion, Plan, PlannedLane, Probe
from widgets.fleet_table import places

_HOUR = 3600
_STEPS: dict[str, Sequence[int]] = {
    "slots": range(1, MAX_SLOTS + 1),
    "max_fleets": range(1, MAX_FLEETS + 1),
    "wall_clock_s": [60, 300, 900, 1800, *(hours * _HOUR for hours in (1, 2, 3, 4, 6, 8, 12, 16, 24, 48, 72, 168))],
}


class Draft:
    """`choices` holds only the operator's own answers; `plan` previews the rest with their recommendations."""

    def __init__(self, roster: Sequence[Fleet], probes: Mapping[str, Probe], choices: Choices) -> None:
        self.roster, self.probes, self.choices = roster, probes, choices
        self.plan = self._derive()
        self.moved: dict[str, str] = {}
        """The fleets that the last change moved, and how."""

    def toggle_trim(self, fleet: str) -> None:
        trims = self.choices.trims
        self._change(trims=[name for name in trims if name != fleet] if fleet in trims else [*trims, fleet])

    def answer(self, fork: str, option: str) -> None:
        self._change(forks=self.choices.forks | {fork: option})

    def tune(self, field: str, step: int) -> bool:
        """Take one of the budget's figures a step up or down. False at its limit."""
        value = getattr(self.choices.budget, field)
        beyond = [each for each in _STEPS[field][::step] if (each - value) * step > 0]
        if beyond:
            self._change(budget=self.choices.budget.model_copy(update={field: beyond[0]}))
        return bool(beyond)

    def reset(self, choices: Choices) -> None:
        self._change(**dict(choices))

    def _change(self, **update: object) -> None:
        before = places(self.plan)
        self.choices = self.choices.model_copy(update=update)
        self.plan = self._derive()
        self.moved = {fleet: how for fleet, place in places(self.plan).items() if (how := _move(before[fleet], place))}

    def _derive(self) -> Plan:
        return derive(self.roster, self.probes, with_defaults(self.roster, self.probes, self.choices))


def _move(before: PlannedLane | Exclusion, after: PlannedLane | Exclusion) -> str:
    if isinstance(after, Exclusion):
        return "" if isinstance(before, Exclusion) and before.reason is after.reason else f"is out ({after.reason})"
    if isinstance(before, Exclusion):
        return f"joins wave {after.wave}"
    if before.wave != after.wave:
        return f"moves to wave {after.wave}"
    return "" if before.concurrency == after.concurrency else f"gets ×{after.concurrency}"
