"""Ending a run: closing its crew, and writing its one report."""

import json
import time
from itertools import pairwise

from engine.conduct.cleaning import discard_probes
from engine.conduct.jobs.desk import Desk
from engine.conduct.jobs.evidence import evidence_of, started_lanes, unanswered_questions
from engine.conduct.ledger import dump
from engine.conduct.rules import effects, events
from engine.conduct.rules.state import Lane, LaneState, Run
from engine.crew.lifecycle import close_private_crew
from engine.hosts import programs
from engine.hosts.git.worktrees import drop_unused_branch
from engine.report.build import build_report
from engine.report.markdown import render_markdown
from engine.report.model import LaneFacts, RunFacts, Span
from engine.verify.model import Audit, LaneResult, Verdict


def write_report(desk: Desk, _: effects.WriteReport) -> events.Reported:
    state = desk.state()
    close_private_crew(desk.store, desk.director)
    discard_probes(desk.setup.root, desk.places)
    for lane in started_lanes(state):
        places = desk.places.lane(lane.fleet)
        drop_unused_branch(desk.setup.root, places.worktree, places.branch, desk.setup.base)
    report = build_report(desk.store, _facts(desk, state))
    document = dump(report)
    for name, text in (("report.json", document), ("report.md", render_markdown(report))):
        with open(desk.places.file(name), "w", encoding="utf-8") as file:
            file.write(text)
    verified = sum(lane.verdict is Verdict.VERIFIED for lane in report.lanes)
    summary = {
        "outcome": report.outcome,
        "lanes": len(report.lanes),
        "verified": verified,
        "filings": len(report.filings),
    }
    with desk.store.transaction() as db:
        desk.put("report", document)
        db.execute("UPDATE runs SET summary = ? WHERE id = ?", (json.dumps(summary), desk.run))
    return events.Reported()


def _facts(desk: Desk, state: Run) -> RunFacts:
    setup, results = desk.setup, desk.by_fleet("result", LaneResult)
    return RunFacts(
        run=desk.run,
        root=setup.root,
        repo=desk.repo,
        base_branch=setup.base_branch,
        base=setup.base,
        config=setup.config,
        plan=desk.plan,
        authorized_at=state.authorized_at or 0.0,
        ended_at=time.time(),
        lanes=[_lane_facts(desk, lane, results[lane.fleet]) for lane in started_lanes(state)],
        unstarted=[lane.skipped for lane in state.lanes.values() if lane.skipped],
        violations=state.violations,
        notes=_notes(desk, state),
    )


def _lane_facts(desk: Desk, lane: Lane, result: LaneResult) -> LaneFacts:
    evidence = evidence_of(desk, lane)
    query = "SELECT at, state, slots FROM timeline WHERE run = ? AND fleet = ? ORDER BY id"
    marks = desk.store.db.execute(query, (desk.run, lane.fleet)).fetchall()
    return LaneFacts(
        result=result,
        wave=lane.wave,
        handoffs=evidence.handoffs,
        filings=evidence.filings,
        parked_forks=unanswered_questions(desk, lane),
        ran_without=lane.ran_without,
        timeline=[
            Span(start=start, end=end, state=state, slots=slots)
            for (start, state, slots), (end, _, _) in pairwise([*marks, (lane.ended_at or 0.0, "", 0)])
            if state != LaneState.PENDING and end > start
        ],
        worktree=evidence.worktree,
    )


def _notes(desk: Desk, state: Run) -> list[str]:
    setup = desk.setup
    notes = list((desk.get("audit", Audit) or Audit()).notes)
    if setup.behind:
        notes.append(f"The base {setup.base_branch} was {setup.behind} behind its remote.")
    notes += [f"The operator said that this merge was theirs: {violation.detail}" for violation in state.lifted]
    query = (
        "SELECT DISTINCT json_extract(body, '$.fleet', '$.command') FROM events WHERE run = ? AND kind = 'Overstepped'"
    )
    tried = [json.loads(row[0]) for row in desk.store.db.execute(query, (desk.run,))]
    notes += [f"{fleet} tried the operator's `{command}` and was refused." for fleet, command in tried]
    fleets = [setup.config.fleet(lane.fleet) for lane in started_lanes(state)]
    agents = sorted({fleet.agent.backend for fleet in fleets if fleet.skill or fleet.prompt})
    return [*notes, f"Programs used: {'; '.join(programs.versions(['git', 'tmux', *agents]))}."]
