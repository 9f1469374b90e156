"""A recipe's lane: read the queue, present the gate, work what was ticked."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

from engine.config.model import Frozen
from engine.environment import executable
from engine.fleets import client, pane
from engine.fleets.recipes import records
from engine.fleets.recipes.agenda import Action, Agenda, Item, read_agenda
from engine.fleets.recipes.gate_text import gate_text
from engine.fleets.recipes.jobs import AtBase, Job, Order, Outcome, job_file, make_jobs, save
from engine.fleets.recipes.worktrees import WorktreePool
from engine.lane.documents import Assignment, Status
from engine.text import count


class Ticked(Frozen):
    items: list[Item] = []
    remark: str | None = None


def run_lane(concurrency: int) -> None:
    assignment = client.await_assignment()
    pane.say("▸", pane.BOLD, assignment.fleet, f"reading the queue at {assignment.base[:12]}")
    agenda = read_agenda(assignment, os.getcwd())
    ticked = _ask(agenda, assignment)
    approved, assignment = ticked.items, client.take_messages() or assignment
    if approved:
        _write_up([item for item in approved if item.action is not Action.FIX], assignment)
        if to_fix := [item for item in approved if item.action is Action.FIX]:
            save(AtBase.file(assignment), AtBase(findings=agenda.queue.findings))
            _fix_all(to_fix, assignment, concurrency, ticked.remark)
        # Still open, so that the report lists them as seen before.
        client.file([finding.filing() for finding in agenda.sifted.filed])
        if agenda.left_over:
            records.record_left_over(assignment, agenda.left_over)
    pane.say("■", pane.BOLD, assignment.fleet, "finished" if approved else f"nothing to do. {agenda.note}")
    client.done(quiet=not approved)


def _ask(agenda: Agenda, assignment: Assignment) -> Ticked:
    """What the human ticked. The answer is kept, so a member that replaces this one does not ask again."""
    file = job_file(assignment, "gate", "answer.json")
    if file.exists():
        pane.step("gate", "carrying on with what was ticked before")
        return Ticked.model_validate_json(file.read_bytes())
    if not agenda.items:
        return Ticked()
    for item in agenda.items:
        pane.say("○", pane.CYAN, item.id, item.label)
    pane.say("?", pane.YELLOW, "gate", f"{count(len(agenda.items), 'item')} for you to tick")
    labels = {item.id: item.label for item in agenda.items}
    answer = client.gate(gate_text(agenda, assignment), items=labels, admit=False)
    ticked = Ticked(items=[item for item in agenda.items if item.id in answer.items], remark=answer.text)
    save(file, ticked)
    pane.step("gate", f"{len(ticked.items)} of {len(agenda.items)} ticked")
    return ticked


def _write_up(items: list[Item], assignment: Assignment) -> None:
    """Filing takes a moment, so one turn in the pool serves all of it."""
    if not items:
        return
    client.admit()
    records.record_written_up(assignment, items)
    client.release()


def _fix_all(items: list[Item], assignment: Assignment, concurrency: int, remark: str | None) -> None:
    pool = WorktreePool(assignment.workspace)

    def fix(job: Job) -> None:
        with pool.lend() as worktree:
            outcome = _outcome(Order(assignment=assignment, job=job, worktree=worktree, remark=remark))
        records.record_job(assignment, job, outcome)

    with ThreadPoolExecutor(concurrency) as threads:
        list(threads.map(fix, make_jobs(items, assignment)))


def _outcome(order: Order) -> Outcome:
    if len(order.job.stands_on) > 1:
        refs = ", ".join(ref.ref for ref in order.job.stands_on)
        return Outcome(status=Status.BLOCKED, detail=f"Several branches changed its files: {refs}. Land them first.")
    result = job_file(order.assignment, order.job.name, "outcome.json")
    if not result.exists():
        save(file := job_file(order.assignment, order.job.name, "order.json"), order)
        pane.step(order.job.name, "asking for a slot")
        code = subprocess.call(client.in_slot([executable(), "recipe", "--work", str(file)]), stdin=subprocess.DEVNULL)
        if not result.exists():
            return Outcome(status=Status.FAILED, detail=f"Its worker ended with {code}; see the log.")
    return Outcome.model_validate_json(result.read_bytes())
