"""A report's parts in words: each kind of row as cells, and opened."""

import shlex
from collections.abc import Sequence

from textual.content import Content

from engine.lane.documents import Evidence, Handoff, Mergeable
from engine.plan.model import CiSignal, Exclusion
from engine.report.markdown import emitted
from engine.report.model import FilingRow, LaneRow, Report
from engine.text import count, duration
from engine.verify.model import Check, Verdict
from widgets import look
from widgets.notices import violation_line
from widgets.table import Column

LANE_COLUMNS = [
    Column("Fleet", 26),
    Column("Wave", right=True),
    Column("Verdict"),
    Column("Slots"),
    Column("Emitted", 24),
]
FILING_COLUMNS = [Column(""), Column("Filing", 70), Column("Where", 36), Column("Raised by", 24)]
MERGE_COLUMNS = [Column("#", right=True), Column("Fleet", 20), Column("Ref", 56), Column("To mind", 24)]
EXCLUSION_COLUMNS = [Column("Fleet", 26), Column("Reason"), Column("Why", 30)]


def headline(report: Report) -> Content:
    """The outcome and the budget's accounting."""
    verdicts = [lane.verdict for lane in report.lanes]
    budget = report.budget
    outcome = look.mark(report.outcome)
    tallies = [look.line(f"{verdicts.count(each)} {each}", look.mark(each).style) for each in dict.fromkeys(verdicts)]
    ci = look.line(f"CI {report.ci_signal}", look.GOOD if report.ci_signal is CiSignal.GREEN else look.WARN)
    accounting = look.dotted(
        f"{duration(budget.elapsed_s)} of {duration(budget.wall_clock_s)}",
        f"{budget.fleets_run} of {count(budget.max_fleets, 'fleet')}",
        f"peak {budget.peak_slots} of {count(budget.slots, 'slot')}",
        f"{duration(budget.slot_seconds)} of slot time",
    )
    title = Content.styled(f"{outcome.glyph} {outcome.word.capitalize()}", f"bold {outcome.style}")
    return Content.assemble(look.dotted(title, *tallies, ci), "\n", accounting.stylize_before(look.MUTED))


def lane_cells(lane: LaneRow) -> list[Content]:
    return [
        look.line(lane.fleet, "bold"),
        Content(str(lane.wave)),
        _verdict(lane),
        look.line(f"{lane.peak_slots} of {lane.concurrency}", look.MUTED),
        look.line(emitted(lane)) if lane.emissions else look.gist(lane.reason, look.MUTED),
    ]


def lane_detail(lane: LaneRow, most: int) -> Content:
    unfinished = lane.verdict not in (Verdict.VERIFIED, Verdict.QUIET)
    without = f"It ran without {', '.join(lane.ran_without)}." if lane.ran_without else ""
    return _lines(
        Content.assemble(_verdict(lane), "  ", look.text(lane.reason)),
        look.text(without, look.WARN),
        _section("Parked forks", [look.text(fork) for fork in lane.parked_forks]),
        _section("Checks", [_check(check) for check in lane.checks]),
        _section("Records", [_record(record) for record in lane.records[:most]], len(lane.records)),
        _section(
            "Emitted",
            [_pair(each.kind, each.copy_path or each.ref) for each in lane.emissions[:most]],
            len(lane.emissions),
        ),
        _section("Its worktree", [look.text(lane.worktree)] if lane.worktree and unfinished else []),
    )


def filing_cells(filing: FilingRow, *, dismissed: bool) -> list[Content]:
    state = ("dismissed", look.FAINT) if dismissed else ("new", look.ACTIVE) if filing.new else ("seen", look.MUTED)
    return [
        Content.styled(*state),
        look.line(filing.title, f"strike {look.MUTED}" if dismissed else ""),
        look.line(_where(filing.path, filing.line), look.MUTED),
        look.line(" + ".join(filing.raised_by), "$text-secondary" if len(filing.raised_by) > 1 else look.MUTED),
    ]


def filing_detail(filing: FilingRow, most: int) -> Content:
    texts = [
        _lines(
            look.dotted(look.line(fleet, look.KEY), _where(own.path, own.line), own.rule or "", own.ref or ""),
            look.text(own.title),
            look.text(own.body or "", look.MUTED),
        )
        for fleet, own in ((raised.fleet, raised.filing) for raised in filing.texts[:most])
    ]
    age = "New in this run" if filing.new else "An earlier run reported it too"
    several = f"; one defect, raised by {len(filing.raised_by)} lanes" if len(filing.raised_by) > 1 else ""
    return Content("\n\n").join([look.text(f"{age}{several}. Its id is {filing.id}.", look.MUTED), *texts])


def merge_cells(number: int, merge: Mergeable) -> list[Content]:
    notes = [
        look.line(f"✗ conflicts with {', '.join(merge.conflicts)}" if merge.conflicts else "", look.BAD),
        *(look.line(f"↻ {step.path}", "$text-secondary") for step in merge.regenerate),
        look.line("stacked" if merge.stands_on else "", look.WARN),
        look.line("degraded" if merge.degraded else "", look.WARN),
    ]
    mind = look.dotted(*notes) or look.line("merges cleanly", look.MUTED)
    return [look.line(str(number), look.MUTED), look.line(merge.fleet, "bold"), look.line(merge.ref), mind]


def merge_detail(merge: Mergeable, most: int) -> Content:
    commands = [
        _pair(step.path, step.command if isinstance(step.command, str) else shlex.join(step.command))
        for step in merge.regenerate
    ]
    return _lines(
        look.text(merge.summary),
        look.dotted(f"run {merge.run}", merge.item, merge.commit[:7], merge.pr or "").stylize_before(look.MUTED),
        _section("Conflicts with", [look.text(ref, look.BAD) for ref in merge.conflicts]),
        _section("Stands on", [look.text(ref) for ref in merge.stands_on]),
        _section("Regenerate after it", commands),
        _section("Files", [look.text(path) for path in merge.paths[:most]], len(merge.paths)),
        _section("Evidence", [_evidence(each) for each in merge.evidence[:most]], len(merge.evidence)),
    )


def exclusion_cells(exclusion: Exclusion) -> list[Content]:
    return [look.line(exclusion.fleet, "bold"), look.line(exclusion.reason), look.gist(exclusion.detail, look.MUTED)]


def notes(report: Report) -> Content:
    """Violations, then assumptions."""
    violations = [look.text(f"✗ {violation_line(each)}", look.BAD) for each in report.violations]
    return _lines(*violations, *(Content.styled("• ", look.FAINT) + look.text(each) for each in report.assumptions))


def _verdict(lane: LaneRow) -> Content:
    return look.mark(lane.verdict).label + Content.styled(", degraded" * lane.degraded, look.WARN)


def _check(check: Check) -> Content:
    mark = look.mark(check.result)
    name = look.line(f" {check.name} ", "bold")
    return Content.assemble(mark.icon, name, (f"{mark.word}: ", mark.style), look.text(check.detail, look.MUTED))


def _record(record: Handoff) -> Content:
    return _lines(
        Content.assemble(
            look.mark(record.status).label, " ", look.text(record.item, "bold"), ": ", look.text(record.summary)
        ),
        look.text(f"  blocker {record.blocker}" if record.blocker else "", look.WARN),
        *(_evidence(each).pad_left(2) for each in record.evidence),
        *(_pair("  next", step) for step in record.next_steps),
    )


def _evidence(evidence: Evidence) -> Content:
    return look.dotted(_pair(evidence.kind, evidence.ref), look.text(evidence.note or "", look.MUTED))


def _pair(name: str, value: str) -> Content:
    return Content.assemble(look.text(name, look.MUTED), " ", look.text(value))


def _where(path: str | None, line: int | None) -> str:
    return f"{path}:{line}" if path and line else path or ""


def _section(title: str, entries: Sequence[Content], total: int = 0) -> Content:
    more = [Content.styled(f"and {total - len(entries)} more; the export has all", look.MUTED)] * (total > len(entries))
    return _lines(Content.styled(f"\n{title}", look.KEY), *entries, *more) if entries else Content()


def _lines(*lines: Content) -> Content:

    return Content("\n").join(filter(None, lines))
