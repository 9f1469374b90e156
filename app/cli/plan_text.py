"""The plan as plain text."""

import textwrap

from app.cli.common import table
from engine.plan.model import MEANINGS, Fork, Plan, PlanBudget, PlannedLane, PlannedMerge
from engine.text import count, duration, one_line, visible

_LISTED = 4


def render_plan(plan: Plan) -> str:
    sections = {
        "Lanes": _lanes(plan) if plan.lanes else "None: nothing would run.",
        "Excluded": _excluded(plan),
        "Contention": _contention(plan) if plan.lanes else "",
        "Merge order": "\n".join(f"{place}. {_merge(merge)}" for place, merge in enumerate(plan.merge_order, 1)),
        "Forks": "\n".join(map(_fork, plan.forks)),
        "Warnings": "\n".join(map(one_line, plan.warnings)),
        "Over the cap": f"{plan.over_cap}\nTrim a fleet, or raise --max-fleets." if plan.over_cap else "",
    }
    shown = [f"{title}\n{textwrap.indent(body, '  ')}" for title, body in sections.items() if body]
    return visible("\n\n".join([f"Budget: {_budget(plan.budget)}. CI signal: {plan.ci_signal}.", *shown]))


def _budget(budget: PlanBudget) -> str:
    return (
        f"{count(budget.slots, 'slot')}, at most {budget.per_fleet} a fleet, one pass, "
        f"{count(budget.max_fleets, 'fleet')}, {duration(budget.wall_clock_s)}"
    )


def _lanes(plan: Plan) -> str:
    rows = [(lane.wave, lane.fleet, lane.stage, _depth(lane), lane.concurrency, _after(lane)) for lane in plan.lanes]
    return table(("WAVE", "FLEET", "STAGE", "DEPTH", "SLOTS", "AFTER"), rows)


def _depth(lane: PlannedLane) -> object:
    return "re-probe" if lane.reprobe else lane.depth or "unknown"


def _after(lane: PlannedLane) -> str | None:
    return "all" if len(lane.after) > _LISTED else ", ".join(lane.after) or None


def _excluded(plan: Plan) -> str:
    """A detail of several lines, such as a failed probe's last output, takes several rows."""
    rows = [
        ("", "", line) if number else (exclusion.fleet, exclusion.reason, line)
        for exclusion in plan.excluded
        for number, line in enumerate(exclusion.detail.splitlines() or [""])
    ]
    return table(("FLEET", "REASON", "DETAIL"), rows) if rows else ""


def _contention(plan: Plan) -> str:
    lines = [
        one_line(f"{found.collision}: {' × '.join(found.fleets)} on {found.surface} → {found.resolution}")
        for found in plan.contention
    ]
    return "\n".join(lines) or "None."


def _merge(merge: PlannedMerge) -> str:
    paths = ", ".join(step.path for step in merge.regenerate)
    return one_line(f"{merge.fleet}, then regenerate {paths}" if paths else merge.fleet)


def _fork(fork: Fork) -> str:
    lines = [one_line(f"{fork.id}: {fork.question}")]
    for option in fork.options:
        marks = " (recommended)" * (option == fork.recommended) + " (chosen)" * (option == fork.answer)
        lines.append(f"  {option:<8}  {MEANINGS[option]}{marks}")
    return "\n".join(lines)
