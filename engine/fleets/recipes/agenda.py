"""A pass's items: what the probe counts and the gate offers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from engine.config.model import AgentSettings, Emission, Fleet
from engine.errors import UserError
from engine.fleets.recipes.findings import Finding, Queue, files_of
from engine.fleets.recipes.grouping import area, by_folder, by_rule
from engine.fleets.recipes.queue import read_queue
from engine.fleets.recipes.second_day import Sifted, list_link, sift
from engine.hosts.agents.known import agent_named
from engine.lane.documents import Assignment
from engine.text import count, one_line

MOST_ITEMS = 500
"""In one gate, whatever the batch: more would pass the limits on a gate and on a command line."""
_LONGEST_LABEL = 160
_LONGEST_ID = 48


class Action(StrEnum):
    FIX = "fix"
    FILE = "file"
    LIST = "list"


@dataclass(frozen=True)
class Item:
    id: str
    action: Action
    findings: list[Finding]
    part: int = 1
    """Which of the items of one folder or rule it is."""

    @property
    def label(self) -> str:
        return one_line(self._words())[:_LONGEST_LABEL]

    def _words(self) -> str:
        first, verb = self.findings[0], self.action.capitalize()
        if len(self.findings) == 1 and self.action is not Action.LIST:
            return f"{verb}: {first.title}" + (f" ({first.place})" if first.place else "")
        rules = [rule for rule, _ in Counter(finding.rule for finding in self.findings).most_common() if rule]
        named = f" ({', '.join(rules[:3])}{', …' if rules[3:] else ''})" if rules else ""
        where = f" in {place}" if (place := area(self.findings)) else ""
        return f"{verb} {count(len(self.findings), 'finding')}{named}{where}" + (
            f", part {self.part}" * (self.part > 1)
        )


@dataclass(frozen=True)
class Agenda:
    items: list[Item]
    left_over: list[Item]
    """Beyond the batch."""
    sifted: Sifted
    queue: Queue

    @property
    def note(self) -> str:
        """Why there is no more to do."""
        return self.sifted.account() or self.queue.note


def read_agenda(assignment: Assignment, worktree: str) -> Agenda:
    queue = read_queue(assignment, worktree)
    sifted = sift(queue.findings, assignment)
    items = make_items(sifted.fresh, assignment.config)
    if items and items[0].action is Action.LIST and (link := list_link(sifted.fresh, assignment)).exists():
        return Agenda([], [], sifted, Queue(queue.findings, f"nothing has changed since {link.resolve()}"))
    batch = min(assignment.config.batch, MOST_ITEMS)
    return Agenda(items[:batch], items[batch:], sifted, queue)


def probe(assignment: Assignment, worktree: str) -> dict[str, object]:
    """What `--report-only` prints. Only the files that this pass may edit count as its region."""
    if assignment.config.prompt and (trouble := _agent_trouble(assignment.config.agent)):
        return {"depth": None, "missing": trouble}
    agenda = read_agenda(assignment, worktree)
    items = [
        {"id": item.id, "title": item.label, "paths": files_of(item.findings) if item.action is Action.FIX else []}
        for item in agenda.items
    ]
    document: dict[str, object] = {"depth": len(agenda.items) + len(agenda.left_over), "items": items}
    return document | ({"note": agenda.note} if agenda.note else {})


def _agent_trouble(agent: AgentSettings) -> str | None:
    try:
        agent_named(agent.backend).validate(agent.model, agent.effort, agent.permissions)
    except UserError as error:
        return str(error)
    return None


def make_items(findings: list[Finding], fleet: Fleet) -> list[Item]:
    """Every finding in exactly one item, fixes first. Ids are unique, and fit for a branch name."""
    taken: Counter[str] = Counter()
    items = []
    for name, action, piece in _pieces(findings, fleet):
        slug = re.sub(r"[^a-z0-9]+", "-", name.lower())[-_LONGEST_ID:].strip("-") or "all"
        taken[slug] += 1
        items.append(Item(slug if taken[slug] == 1 else f"{slug}_{taken[slug]}", action, piece, taken[slug]))
    return items


def _pieces(findings: list[Finding], fleet: Fleet) -> Iterator[tuple[str, Action, list[Finding]]]:
    fixes = bool(fleet.fix or fleet.prompt)
    if findings and not fixes and Emission.FILES in fleet.emits:
        yield "all", Action.LIST, findings
        return
    fixable = [finding for finding in findings if fixes and finding.fixable]
    chores = list(by_folder([finding for finding in fixable if not finding.confirm]))
    for piece in chores:
        yield "all" if len(chores) == 1 else area(piece), Action.FIX, piece
    for finding in fixable:
        if finding.confirm:
            yield finding.place, Action.FIX, [finding]
    for piece in by_rule([finding for finding in findings if not (fixes and finding.fixable)]):
        yield piece[0].rule or "file", Action.FILE, piece
