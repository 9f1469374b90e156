"""Telling the conductor what came of each item."""

import re
from collections.abc import Sequence

from engine.config.model import Emission
from engine.fleets import client
from engine.fleets.recipes import pane
from engine.fleets.recipes.agenda import Item
from engine.fleets.recipes.findings import Finding, files_of
from engine.fleets.recipes.jobs import Job, Outcome, job_file
from engine.fleets.recipes.second_day import branch_note, superseded
from engine.lane.documents import Assignment, Evidence, Handoff, Status
from engine.text import count, one_line

_LEFT_OVERS_NAMED = 20


def record_job(assignment: Assignment, job: Job, outcome: Outcome) -> None:
    """A record for each of the job's items. What the fix could not fix is filed."""
    fixed = set(outcome.fixed)
    unfixed = [finding for finding in job.findings if finding.fingerprint not in fixed]
    filed = unfixed if outcome.status is not Status.BLOCKED and outcome.tried else []
    why = "The fix left it." if outcome.branch else outcome.detail
    client.file([finding.filing(why) for finding in filed])
    for number, item in enumerate(job.items):
        client.handoff(_job_record(assignment, job, item, outcome, first=number == 0))
    if outcome.branch:
        pane.say("✓", pane.GREEN, job.name, f"{_summary(job.findings, job, outcome)}\n{outcome.pr or outcome.branch}")
    else:
        pane.say("✗", pane.RED, job.name, f"{outcome.status}: {outcome.detail}")


def _job_record(assignment: Assignment, job: Job, item: Item, outcome: Outcome, *, first: bool) -> Handoff:
    fixed = set(outcome.fixed)
    done = any(finding.fingerprint in fixed for finding in item.findings)
    evidence = [Evidence(kind="file", ref=outcome.patch)] if outcome.patch else []
    if outcome.branch and done:
        replaced = superseded(files_of(job.findings), assignment)
        note = branch_note([finding for finding in item.findings if finding.fingerprint in fixed], replaced)
        evidence = [Evidence(kind="branch", ref=outcome.branch, note=note)]
        evidence += [Evidence(kind="pr", ref=outcome.pr)] if outcome.pr else []
    spent = f" The agent used {outcome.spent}." if outcome.spent and first else ""
    return Handoff(
        status=Status.FAILED if outcome.branch and not done else outcome.status,
        fleet=assignment.fleet,
        item=item.id,
        summary=(_summary(item.findings, job, outcome) if done else f"Not done: {item.label}.") + spent,
        evidence=evidence,
        next_steps=[f"The attempt is kept as a patch: {outcome.patch}"] if outcome.patch else [],
        blocker=None if done else "The fix left it." if outcome.branch else outcome.detail,
    )


def _summary(findings: list[Finding], job: Job, outcome: Outcome) -> str:
    gone = set(outcome.fixed)
    fixed = [finding for finding in findings if finding.fingerprint in gone]
    left = len(findings) - len(fixed)
    text = f"Fixed {count(len(fixed), 'finding')} in {count(len(files_of(fixed)), 'file')}"
    text = f"Fixed {fixed[0].place}: {fixed[0].title}" if len(findings) == 1 else text
    text += f" and filed {left}" if left else ""
    text += f", on top of {job.stands_on[0].ref}" if job.stands_on else ""
    return f"{text}; {outcome.detail}."


def record_filed(assignment: Assignment, item: Item) -> None:
    client.file([finding.filing() for finding in item.findings])
    _record_listing(assignment, item, f"Filed {count(len(item.findings), 'finding')}.")


def record_listed(assignment: Assignment, item: Item) -> None:
    _record_listing(assignment, item, f"Ranked {count(len(item.findings), 'finding')} in one file.")


def _record_listing(assignment: Assignment, item: Item, summary: str) -> None:
    """The evidence is a list in the workspace: a finding may have no path, and no worktree is left dirty."""
    file = job_file(assignment, assignment.fleet if Emission.FILES in assignment.config.emits else item.id, "md")
    lines = [f"# {assignment.config.description or assignment.fleet}", "", f"At {assignment.base[:12]}.", ""]
    lines += [f"{rank}. {_entry(finding)}" for rank, finding in enumerate(item.findings, 1)]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    evidence = [Evidence(kind="file", ref=str(file))]
    client.handoff(
        Handoff(status=Status.DONE, fleet=assignment.fleet, item=item.id, summary=summary, evidence=evidence)
    )
    pane.say("✓", pane.GREEN, item.id, summary)


def _entry(finding: Finding) -> str:
    """Markdown in which the finding's own words stay text."""
    words = re.sub(r"[\\`*_\[\]<>&|~]", r"\\\g<0>", one_line(" ".join(filter(None, (finding.rule, finding.title)))))
    return f"{words} (`{one_line(finding.place).replace('`', '')}`)" if finding.path else words


def record_left_over(assignment: Assignment, items: Sequence[Item]) -> None:
    findings = sum(len(item.findings) for item in items)
    summary = f"Left over: {count(len(items), 'item')} with {count(findings, 'finding')}."
    client.handoff(
        Handoff(
            status=Status.PARKED,
            fleet=assignment.fleet,
            item="left-over",
            summary=summary,
            next_steps=[item.label for item in items[:_LEFT_OVERS_NAMED]],
            blocker=f"They are beyond this pass's batch of {assignment.config.batch}. The next run offers them.",
        )
    )
    pane.say("…", pane.YELLOW, summary)
