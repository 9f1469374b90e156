"""Giving a lane its worktree and pane, and taking the pane away."""

import os

from engine import environment
from engine.conduct.commands import command_of
from engine.conduct.jobs.desk import Desk
from engine.conduct.ledger import dump
from engine.conduct.rules import effects, events
from engine.config.model import Stage
from engine.config.skills import find_skill
from engine.crew import lifecycle
from engine.crew.inspection import roster
from engine.crew.registry import Member, crew_topic, members
from engine.errors import UserError
from engine.hosts.git.worktrees import discard_worktree, drop_unused_branch
from engine.lane.worktrees import prepare_worktree
from engine.verify.audit import lane_environment
from engine.verify.baseline import take_baseline

_GRACE_S = 5.0


def prepare(desk: Desk, _: effects.Prepare) -> events.Prepared:
    """Record the repository as it was before any lane, and register the conductor as Director."""
    if not desk.director_id():
        baseline = take_baseline(desk.repository, desk.setup.base_branch, desk.setup.base)
        with desk.store.transaction() as db:
            director = lifecycle.create_private_crew(desk.store, f"run {desk.run}")
            desk.put("baseline", dump(baseline))
            db.execute("UPDATE runs SET crew = ?, director = ? WHERE id = ?", (director.crew, director.id, desk.run))
    return events.Prepared()


def could_not_prepare(_: Desk, __: effects.Prepare, why: str) -> events.Prepared:
    return events.Prepared(failure=f"No lane was started: {why}")


def launch(desk: Desk, job: effects.Launch) -> events.Launched:
    """Never twice: a member that a killed conductor had started is taken over."""
    for member in _members_of(desk, job.fleet):
        if member.id != job.replaces and lifecycle.settle(desk.store, member):
            _delete(desk, job.fleet, keep=member.id)
            return events.Launched(fleet=job.fleet, member=member.id)
    if job.replaces:
        member = lifecycle.replace_member(desk.store, desk.director, job.replaces, _spec(desk, job), _carry(desk, job))
    else:
        with desk.shared.launching:
            _make_worktree(desk, job.fleet)
            member = lifecycle.create_member(desk.store, desk.director, _spec(desk, job))
    return events.Launched(fleet=job.fleet, member=member.id)


def could_not_launch(_: Desk, job: effects.Launch, why: str) -> events.Launched:
    return events.Launched(fleet=job.fleet, member=None, failure=why)


def close(desk: Desk, job: effects.Close) -> events.Closed:
    """Nothing of the lane runs while it is verified."""
    crew = desk.director.crew

    def has_stopped() -> bool:
        statuses = (status for status in roster(desk.store, crew) if status.member.name == job.fleet)
        return all(status.state in ("dead", "lost", "idle") for status in statuses if not status.member.is_director)

    if job.graceful:
        desk.store.wait_for(crew_topic(crew), has_stopped, _GRACE_S)
    _delete(desk, job.fleet)
    return events.Closed(fleet=job.fleet)


def could_not_close(desk: Desk, job: effects.Close, why: str) -> events.Closed:
    desk.note(f"its pane could not be closed: {why}", job.fleet)
    return events.Closed(fleet=job.fleet)


def _members_of(desk: Desk, fleet: str) -> list[Member]:
    return [member for member in members(desk.store, desk.director.crew) if member.lane and member.name == fleet]


def _delete(desk: Desk, fleet: str, keep: int | None = None) -> None:
    for member in _members_of(desk, fleet):
        if member.id != keep:
            lifecycle.delete_member(desk.store, desk.director, member.id)


def _make_worktree(desk: Desk, fleet: str) -> None:
    setup, places = desk.setup, desk.places.lane(fleet)
    if os.path.exists(places.folder):  # half made by a killed conductor; no member has run in it
        discard_worktree(setup.root, places.worktree)
        drop_unused_branch(setup.root, places.worktree, places.branch, setup.base)
    os.makedirs(places.workspace, exist_ok=True)
    cancel = desk.shared.cancel("lane", fleet)
    prepare_worktree(setup.root, places.worktree, setup.base, setup.config.repo, places.branch, cancel)


def _spec(desk: Desk, job: effects.Launch) -> lifecycle.MemberSpec:
    """The only code that builds a lane's command, and it cannot without the allocation."""
    fleet, places = desk.setup.config.fleet(job.fleet), desk.places.lane(job.fleet)
    spec = lifecycle.MemberSpec(
        name=fleet.name,
        cwd=places.worktree,
        env={environment.LANE: fleet.name, **lane_environment(places.folder, desk.setup.root)},
        lane=True,
        may_merge=fleet.stage is Stage.LAND,
        log=places.log,
    )
    if not fleet.skill:
        argv = command_of(fleet, desk.setup.root, places.worktree, "--concurrency", str(job.concurrency))
        return spec._replace(backend="command", argv=tuple(argv))
    from engine.conduct.skills import lane_prompt

    if not (skill := find_skill(fleet, desk.setup.root)):
        raise UserError(f"The skill {fleet.skill} is no longer installed.")
    return spec._replace(
        prompt=lane_prompt(fleet, skill, job.concurrency),
        readable=(os.path.dirname(skill.path),),
        writable=(places.workspace,),
        **fleet.agent.model_dump(),
    )


def _carry(desk: Desk, job: effects.Launch) -> str:
    """What the lane has already been told and has already done, beyond its messages."""
    db, lane = desk.store.db, (desk.run, job.fleet)
    answers = db.execute("SELECT answer FROM gates WHERE run = ? AND fleet = ? AND delivered IS NOT NULL", lane)
    records = db.execute("SELECT body FROM handoffs WHERE run = ? AND fleet = ?", lane)
    return "\n".join(
        [
            *(f"The human has answered: {row[0]}" for row in answers),
            *(f"Already handed off: {row[0]}" for row in records),
            "Any gate that was still open has been withdrawn: present it again.",
        ]
    )
