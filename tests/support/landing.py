"""Handing work to the lander and the checks fleet without a conductor."""

from pathlib import Path

from engine.config.model import Fleet, RepoSettings
from engine.fleets.lander.landing import Lander
from engine.fleets.lander.lane import land_ticked
from engine.fleets.lander.queue import survey
from engine.hosts.git.repository import Repository
from engine.lane.documents import Assignment, Mergeable
from tests.support.repos import commit, git


def branch(repo, name, files, start="main", **more):
    """A verified branch, made without touching the checkout."""
    side = Path(repo).parent / "side"
    git(repo, "worktree", "add", "-q", "--no-track", "-b", name, side, start)
    tip = commit(side, files, f"Change {name}")
    git(repo, "worktree", "remove", "--force", side)
    return Mergeable(fleet="lint", ref=name, commit=tip, run=1, summary=f"Tidy {name}", **more)


def assignment(repo, order=(), generates=None, **settings):
    return Assignment(
        run=1,
        fleet="land",
        base=Repository.containing(str(repo)).base("main").commit,
        base_branch="main",
        concurrency=1,
        config=Fleet(name="land", stage="land", command="land"),
        repo=RepoSettings(**settings),
        root=str(repo),
        workspace=str(Path(repo).parent / "workspace"),
        branch_prefix="land-",
        merge_order=list(order),
        generates=generates or {},
    )


def land(repo, *order, tick=None, at_the_gate=None, **settings):
    """The records after ticking the refs in `tick`, by default all. `at_the_gate` runs once they are pinned."""
    job, repository = assignment(repo, order, **settings), Repository.containing(str(repo))
    queue = survey(job, repository)
    if at_the_gate:
        at_the_gate()
    lander = Lander(job, repository, queue.unlanded())
    return [land_ticked(lander, offer, offer.commit) for offer in queue.offers if not tick or offer.work.ref in tick]


def statuses(records):
    return [record.status for record in records]
