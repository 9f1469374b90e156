"""The report as Markdown."""

import shlex
from collections import Counter
from datetime import UTC, datetime
from textwrap import indent

from engine.lane.documents import Handoff, Mergeable
from engine.report.markup import bullets, code, section, table, text, verbatim
from engine.report.model import Accounting, FilingRow, LaneRow, Outcome, Raised, Report
from engine.text import count, duration
from engine.verify.model import Violation

OUTCOMES = {
    Outcome.COMPLETE: "Every planned lane ran to its end.",
    Outcome.QUIET: "There was nothing to do.",
    Outcome.PARTIAL: "Some work was not done or could not be verified.",
    Outcome.VIOLATION: "Lane work reached the base branch without authority.",
}
_SHORT_COMMIT = 10
_PLURALS = {"branch": "branches", "tracker": "tracker items", "pr": "PRs"}
_NOUNS = {"tracker": "tracker item", "pr": "PR"}


def render_markdown(report: Report) -> str:
    """Text from fleets, repositories and configurations stays text."""
    excluded = [(text(left.fleet), left.reason, text(left.detail)) for left in report.excluded]
    landed = [code(found.ref) for lane in report.lanes for found in lane.emissions if found.kind == "land"]
    sections = [
        section(f"# Fleet Command, run {report.run}: {report.outcome}", _summary(report)),
        section("## Violations", bullets(map(_violation, report.violations))),
        section("## Lanes", table(("Wave", "Fleet", "Verdict", "Emitted", "Slots", "Why"), map(_lane, report.lanes))),
        section("## Parked forks", *map(_parked, report.lanes)),
        section("## Landed", bullets(landed)),
        section("## Merge order", "\n".join(_merge(n, ref, report.run) for n, ref in enumerate(report.merge_order, 1))),
        section("## Filings", "\n".join(map(_filing, report.filings))),
        section("## Budget", _budget(report.budget)),
        section("## Excluded", table(("Fleet", "Reason", "Detail"), excluded)),
        section("## Assumptions", bullets(map(text, report.assumptions))),
        section("## Evidence", *map(_evidence, report.lanes)),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def emitted(lane: LaneRow) -> str:
    """`2 branches, 1 filing`."""
    kinds = Counter(artifact.kind for artifact in lane.emissions)
    return ", ".join(count(number, _NOUNS.get(kind, kind), _PLURALS.get(kind, "")) for kind, number in kinds.items())


def _summary(report: Report) -> str:
    when = datetime.fromtimestamp(report.authorized_at, UTC).strftime("%Y-%m-%d %H:%M UTC")
    base = code(f"{report.base_branch}@{report.base[:_SHORT_COMMIT]}")
    return f"{OUTCOMES[report.outcome]} Authorized {when} on {base}. CI signal: {report.ci_signal}."


def _violation(violation: Violation) -> str:
    commits = ", ".join(code(commit[:_SHORT_COMMIT]) for commit in violation.commits)
    who = text(violation.fleet) + " (suspected)" * violation.suspected
    return f"{who}: {text(violation.detail)}" + (f" ({commits})" if commits else "")


def _lane(lane: LaneRow) -> tuple[object, ...]:
    verdict = lane.verdict + ", degraded" * lane.degraded
    slots = f"{lane.peak_slots} of {lane.concurrency}"
    return lane.wave, text(lane.fleet), verdict, text(emitted(lane)) or "nothing", slots, text(lane.reason)


def _parked(lane: LaneRow) -> str:
    return section(f"### {text(lane.fleet)}", *map(verbatim, lane.parked_forks))


def _merge(place: int, ref: Mergeable, run: int) -> str:
    origin = [ref.fleet, f"run {ref.run}" if ref.run != run else None, ref.pr, "degraded" if ref.degraded else None]
    lines = [f"{place}. {code(ref.ref)} ({text(', '.join(filter(None, origin)))}) {text(ref.summary)}".rstrip()]
    if ref.stands_on:
        lines.append(f"stands on {', '.join(map(code, ref.stands_on))}")
    if ref.conflicts:
        lines.append(f"**conflicts** with {', '.join(map(code, ref.conflicts))}")
    for step in ref.regenerate:
        command = step.command if isinstance(step.command, str) else shlex.join(step.command)
        lines.append(f"then regenerate {code(step.path)}: {code(command)}")
    return f"\n{' ' * len(f'{place}. ')}- ".join(lines)


def _filing(row: FilingRow) -> str:
    facts = [code(row.id), "new" if row.new else "seen before", f"raised by {', '.join(map(text, row.raised_by))}"]
    first = f"- {_located(row.title, row.path, row.line, row.rule)} ({', '.join(facts)})"
    said = (_own_words(raised, titled=len(row.texts) > 1) for raised in row.texts)
    return "\n  - ".join([first, *filter(None, said)])


def _own_words(raised: Raised, *, titled: bool) -> str:
    filing = raised.filing
    title = _located(filing.title, None, filing.line, filing.rule) if titled else ""
    body = (filing.body or "").strip()
    block = "\n" + indent(verbatim(body), "    ") if "\n" in body else ""
    said = " — ".join(filter(None, (title, "" if block else text(body), text(filing.ref or ""))))
    return f"{text(raised.fleet)}: {said}".rstrip() + block if said or block else ""


def _located(title: str, path: str | None, line: int | None, rule: str | None) -> str:
    place = code(f"{path}:{line}" if line else path) if path else f"line {line}" if line else None
    return " ".join(filter(None, (place, rule and code(rule), text(title))))


def _budget(budget: Accounting) -> str:
    rows = [
        ("Slots", f"{budget.slots}, at most {budget.per_fleet} a fleet", f"{budget.peak_slots} at the peak"),
        ("Slot time", duration(budget.elapsed_s * budget.slots), duration(budget.slot_seconds)),
        ("Fleets", f"{budget.max_fleets}, one pass each", budget.fleets_run),
        ("Wall clock", duration(budget.wall_clock_s), duration(budget.elapsed_s)),
    ]
    return table(("Budget", "Available", "Used"), rows)


def _evidence(lane: LaneRow) -> str:
    checks = [(text(check.name), check.result, text(check.detail)) for check in lane.checks]
    files = [f"{code(file.ref)} is kept as {code(file.copy_path)}" for file in lane.emissions if file.copy_path]
    return section(
        f"### {text(lane.fleet)}",
        table(("Check", "Result", "Detail"), checks),
        table(("Item", "Status", "Summary", "Evidence"), map(_record, lane.records)),
        bullets(files),
    )


def _record(record: Handoff) -> tuple[object, ...]:
    said = [record.summary, record.blocker and f"Blocker: {record.blocker}", *(f"Next: {s}" for s in record.next_steps)]
    evidence = ", ".join(f"{text(cited.kind)} {code(cited.ref)}" for cited in record.evidence)
    return text(record.item), record.status, text(" — ".join(filter(None, said))), evidence
