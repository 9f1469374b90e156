"""What the probes say: each fleet's depth, who has nothing to do, and the CI signal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.config.model import Emission, Fleet, Stage
from engine.plan.model import Choices, CiSignal, Exclusion, Probe, ProbeStatus, Reason


@dataclass(frozen=True)
class Candidate:
    """A fleet of the roster, with its probe."""

    fleet: Fleet
    probe: Probe

    @property
    def name(self) -> str:
        return self.fleet.name

    @property
    def stage(self) -> Stage:
        return self.fleet.stage

    @property
    def emits_branches(self) -> bool:
        return Emission.BRANCHES in self.fleet.emits

    @property
    def depth(self) -> int | None:
        """None if unknown. Absent is not empty: depth 0 with a source unavailable is unknown."""
        probe = self.probe
        unknown = probe.status is not ProbeStatus.READ or (not probe.depth and probe.unavailable)
        return None if unknown else probe.depth

    @property
    def why_unknown(self) -> str:
        unprobed = self.probe.status is ProbeStatus.UNPROBED
        fallback = "it was not probed" if self.fleet.report_only else "it has no gate-free probe"
        return "; ".join(self.probe.unavailable) or self.probe.detail or (fallback if unprobed else "it gave no depth")

    def excluded(self, reason: Reason, detail: str) -> Exclusion:
        return Exclusion(fleet=self.name, reason=reason, detail=detail)


def candidates(roster: Sequence[Fleet], probes: Mapping[str, Probe]) -> list[Candidate]:
    """The roster, in order. A fleet without a probe is unprobed."""
    unprobed = Probe(status=ProbeStatus.UNPROBED)
    return [Candidate(fleet, probes.get(fleet.name, unprobed)) for fleet in roster]


def in_stage(fleets: Sequence[Candidate], stage: Stage) -> Candidate | None:
    return next((fleet for fleet in fleets if fleet.stage is stage), None)


def out_of_the_running(fleets: Sequence[Candidate], choices: Choices) -> list[Exclusion]:
    """Those that cannot run, that the operator left out, or that have nothing to do."""
    selected = None if choices.selected is None else {name.casefold() for name in choices.selected}
    trims = {name.casefold() for name in choices.trims}
    return [exclusion for fleet in fleets if (exclusion := _why_out(fleet, selected, trims))]


def _why_out(fleet: Candidate, selected: set[str] | None, trims: set[str]) -> Exclusion | None:
    if selected is not None and fleet.name.casefold() not in selected:
        return fleet.excluded(Reason.NOT_SELECTED, "not named in --fleets")
    if fleet.probe.status is ProbeStatus.MISSING:
        return fleet.excluded(Reason.MISSING, fleet.probe.detail or "not installed")
    if fleet.probe.status is ProbeStatus.FAILED:
        return fleet.excluded(Reason.PROBE_FAILED, fleet.probe.detail or "its probe failed")
    if fleet.name.casefold() in trims:
        return fleet.excluded(Reason.TRIMMED, "trimmed by the operator")
    if fleet.depth == 0:
        return fleet.excluded(Reason.EMPTY, fleet.probe.detail or "its queue is empty")
    return None


def ci_signal(fleets: Sequence[Candidate]) -> CiSignal:
    """Read from the trust fleet's own queue; unread with that fleet missing, failed or unknown."""
    trust = in_stage(fleets, Stage.TRUST)
    if not trust or trust.depth is None:
        return CiSignal.UNREAD
    return CiSignal.RED if trust.depth else CiSignal.GREEN
