"""What a fleet is told: as a lane's assignment, and as a probe's context."""

from collections.abc import Sequence

from engine.conduct.places import Places
from engine.conduct.view import Setup
from engine.hosts.git.repository import Repository
from engine.lane.documents import Assignment, EarlierLane, Mergeable
from engine.report import history
from engine.store.database import Store
from engine.verify.model import LaneResult, Verdict


def assignment_for(
    store: Store,
    repository: Repository,
    setup: Setup,
    places: Places,
    fleet: str,
    merge_order: Sequence[Mergeable],
    concurrency: int = 0,
    earlier: Sequence[EarlierLane] = (),
) -> Assignment:
    lane = places.lane(fleet)
    return Assignment(
        run=places.run,
        fleet=fleet,
        base=setup.base,
        base_branch=setup.base_branch,
        concurrency=concurrency,
        config=setup.config.fleet(fleet),
        repo=setup.config.repo,
        root=setup.root,
        workspace=lane.workspace,
        branch_prefix=lane.branch_prefix,
        earlier=list(earlier),
        merge_order=list(merge_order),
        generates=setup.config.generates,
        dismissed=history.dismissed(store, repository.common_dir),
        filed=history.filed(store, repository.common_dir, fleet),
    )


def as_earlier_lane(result: LaneResult) -> EarlierLane:
    """A rejected lane's branches are left out: nothing should be built on them."""
    branches = [] if result.verdict is Verdict.REJECTED else result.mergeable
    return EarlierLane(
        fleet=result.fleet,
        verdict=result.verdict,
        refs=[branch.ref for branch in branches],
        paths=sorted({path for branch in branches for path in branch.paths}),
        numbers=result.numbers,
        files=[artifact.copy_path for artifact in result.emissions if artifact.copy_path],
        filings=sum(artifact.kind == "filing" for artifact in result.emissions),
    )
