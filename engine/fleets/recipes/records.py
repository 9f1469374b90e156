"""Telling the conductor what came of each item."""

import re
from collections.abc import Sequence
from pathlib import Path

from engine.fleets import client, pane
from engine.fleets.recipes.agenda import Action, Item
from engine.fleets.recipes.findings import Finding, files_of
from engine.fleets.recipes.jobs import Job, Outcome, job_file
from engine.fleets.recipes.second_day import branch_note, list_link, superseded
from engine.lane.documents import Assignment, Evidence, Handoff, Status
from engine.text import count, one_line

_LEFT_OVERS_NAMED = 20
_LEFT = "The fix left it."


def record_job(assignment: Assignment, job: Job, outcome: Outcome) -> None:
    """A record for each of the job's items. What the fix could not fix is filed."""
    if outcome.tried:
        why = _LEFT if outcome.branch else outcome.detail
        client.file([finding.not_fixed().filing(why) for finding in outcome.split(job.findings)[1]])
    first, *rest = (_job_record(assignment, job, item, outcome) for item in job.items)
    spent = f" The agent used {outcome.spent}." if outcome.spent else ""
    client.handoff(first.model_copy(update={"summary": first.summary + spent}), *rest)
    if outcome.branch:
        pane.say("✓", pane.GREEN, job.name, f"{_summary(job.findings, job, outcome)}\n{outcome.pr or outcome.branch}")
    else:
        pane.say("✗", pane.RED, job.name, f"{outcome.status}: {outcome.detail}")


def _job_record(assignment: Assignment, job: Job, item: Item, outcome: Outcome) -> Handoff:
    fixed, _ = outcome.split(item.findings)
    if outcome.branch and fixed:
        note = branch_note(fixed, superseded(files_of(fixed), assignment))
        evidence = [Evidence(kind="branch", ref=outcome.branch, note=note)]
        evidence += [Evidence(kind="pr", ref=outcome.pr)] if outcome.pr else []
        summary = _summary(item.findings, job, outcome)
        return Handoff(status=Status.DONE, fleet=assignment.fleet, item=item.id, summary=summary, evidence=evidence)
    return Handoff(
        status=Status.FAILED if outcome.branch else outcome.status,
        fleet=assignment.fleet,
        item=item.id,
        summary=f"Not done: {item.label}.",
        next_steps=[f"The attempt is kept, for `git apply`: {outcome.patch}"] if outcome.patch else [],
        blocker=_LEFT if outcome.branch else outcome.detail,
    )


def _summary(findings: list[Finding], job: Job, outcome: Outcome) -> str:
    fixed, left = outcome.split(findings)
    many = f"{count(len(fixed), 'finding')} in {count(len(files_of(fixed)), 'file')}"
    text = f"Fixed {fixed[0].describe() if len(findings) == 1 else many}"
    text += f" and filed {len(left)}" if left else ""
    text += f", on top of {job.stands_on[0].ref}" if job.stands_on else ""
    return f"{text}; {outcome.detail}."


def record_written_up(assignment: Assignment, items: Sequence[Item]) -> None:
    """File or list the findings of `items`, none of which is to be fixed."""
    client.file([finding.filing() for item in items if item.action is not Action.LIST for finding in item.findings])
    records = [(_listed if item.action is Action.LIST else _filed)(assignment, item) for item in items]
    client.handoff(*records)
    for record in records:
        pane.say("✓", pane.GREEN, record.item, record.summary)


def _filed(assignment: Assignment, item: Item) -> Handoff:
    file = job_file(assignment, item.id, "md")
    return _list_record(assignment, item, file, f"Filed {count(len(item.findings), 'finding')}.")


def _listed(assignment: Assignment, item: Item) -> Handoff:
    file = job_file(assignment, assignment.fleet.replace("/", "-"), "md")
    record = _list_record(assignment, item, file, f"Ranked {count(len(item.findings), 'finding')} in {file.name}.")
    link = list_link(item.findings, assignment)
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(file)
    return record


def _list_record(assignment: Assignment, item: Item, file: Path, summary: str) -> Handoff:
    """The evidence is a list in the workspace: a finding may have no path, and no worktree is left dirty."""
    lines = [f"# {assignment.config.description or assignment.fleet}", "", f"At {assignment.base[:12]}.", ""]
    lines += [f"{rank}. {_entry(finding)}" for rank, finding in enumerate(item.findings, 1)]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    evidence = [Evidence(kind="file", ref=str(file))]
    return Handoff(status=Status.DONE, fleet=assignment.fleet, item=item.id, summary=summary, evidence=evidence)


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
