"""The roster as the plan has it, and all that is known of one fleet."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from textual.content import Content

from engine.config.model import Fleet
from engine.plan.model import Exclusion, Plan, PlannedLane, Probe, ProbeStatus, Reason
from engine.text import count
from widgets import look
from widgets.contention_map import describe
from widgets.table import Column, Table

_COLUMNS = [Column("  Fleet", 26), Column("Queue", right=True), Column("In this run", rigid=True), Column("", 0)]
_REASONS = {Reason.CAP: "shed: cap", Reason.DEFERRAL: "shed: deferral", Reason.CI_TRUST: "out: red CI"}


class Standing(NamedTuple):
    """A fleet, its queue, and what the plan does with it."""

    fleet: Fleet
    probe: Probe
    place: PlannedLane | Exclusion
    moved: bool


def places(plan: Plan) -> dict[str, PlannedLane | Exclusion]:
    return {lane.fleet: lane for lane in plan.lanes} | {exclusion.fleet: exclusion for exclusion in plan.excluded}


class FleetTable(Table[Standing]):
    """In roster order, so that no row jumps when the plan changes."""

    def __init__(self) -> None:
        super().__init__(_COLUMNS, _cells, lambda standing: standing.fleet.name, classes="panel")
        self.border_title = "Fleets"

    def show_plan(
        self, roster: Sequence[Fleet], probes: Mapping[str, Probe], plan: Plan, moved: Collection[str]
    ) -> None:
        placed, unprobed = places(plan), Probe(status=ProbeStatus.UNPROBED)
        self.border_subtitle = f"{len(plan.lanes)} of {len(roster)} scheduled"
        self.show(
            [Standing(each, probes.get(each.name, unprobed), placed[each.name], each.name in moved) for each in roster]
        )


def _cells(standing: Standing) -> list[Content]:
    fleet, probe, place, moved = standing
    scheduled = isinstance(place, PlannedLane)
    failed = isinstance(place, Exclusion) and place.reason is Reason.PROBE_FAILED
    glyph = look.mark("passed" if scheduled else "failed" if failed else "unscheduled").icon
    name = look.line(fleet.name, look.MOVED if moved else "bold" if scheduled else look.MUTED)
    depth = "" if probe.status is ProbeStatus.MISSING else "?" if probe.depth is None else str(probe.depth)
    words, remark = _place(fleet, place)
    return [
        Content.assemble(glyph, "*" if moved else " ", name),
        look.line(depth, "" if scheduled else look.MUTED),
        look.line(words, look.WARN if moved else look.BAD if failed else ""),
        look.gist(remark, look.MUTED),
    ]


def _place(fleet: Fleet, place: PlannedLane | Exclusion) -> tuple[str, str]:
    """In short, and a remark."""
    if isinstance(place, Exclusion):
        return _REASONS.get(place.reason, place.reason.replace("-", " ")), place.detail
    return f"wave {place.wave} ×{place.concurrency}", "if there is work by then" if place.reprobe else fleet.description


def about(standing: Standing, plan: Plan, most: int) -> Content:
    """Its place in the plan, its queue or its probe's failure, and its collisions; at most `most` of each list."""
    fleet, probe, place, _ = standing
    lines = [look.text(fleet.description)] if fleet.description else []
    if isinstance(place, Exclusion):
        lines.append(Content.assemble((f"Left out ({place.reason}): ", look.WARN), look.text(place.detail)))
    else:
        after = f", after {', '.join(place.after)}" if place.after else ""
        lines.append(
            look.text(
                f"Wave {place.wave} ({place.stage}), up to {count(place.concurrency, 'slot')}{after}.", look.MUTED
            )
        )
    if probe.detail and not (isinstance(place, Exclusion) and probe.detail in place.detail):
        lines.append(look.text(probe.detail, look.MUTED))
    lines += [look.text(f"Unavailable: {why}", look.WARN) for why in probe.unavailable]
    if probe.depth:
        lines.append(Content.styled(f"\n{count(probe.depth, 'item')} in its queue", "bold"))
    shown = probe.items[:most]
    for item in shown:
        title = look.text(item.title or item.id)
        paths = look.line(", ".join(path for path in item.paths[:20] if path not in title.plain), look.MUTED)
        lines.append(Content.assemble(("• ", look.FAINT), title, "  ", paths))
    if more := len(probe.items) - len(shown):
        lines.append(Content.styled(f"and {more} more", look.MUTED))
    if collisions := [each for each in plan.contention if fleet.name in each.fleets]:
        lines += [Content.styled(f"\n{count(len(collisions), 'collision')}", "bold"), *map(describe, collisions[:most])]
    return Content("\n").join(lines)
