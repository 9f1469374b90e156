"""Resolving cited branches and commits."""

from collections.abc import Collection

from engine.hosts.git.objects import object_ids
from engine.hosts.git.reflogs import short_name
from engine.verify.citations import Citation, Citations, Standing
from engine.verify.model import Artifact
from engine.verify.shapes import COMMIT_ID, Kind
from engine.verify.wording import storable
from engine.verify.work import Work


def resolve_branches(work: Work, names: Collection[str]) -> Citations:
    return {(Kind.BRANCH, name): _branch(work, name) for name in names}


def resolve_commits(work: Work, ids: Collection[str]) -> Citations:
    # Any other revision, such as HEAD, would mean one thing in the lane's worktree and another here.
    found = object_ids(work.baseline.git, [f"{cited}^{{commit}}" for cited in ids if COMMIT_ID.fullmatch(cited)])
    return {(Kind.COMMIT, cited): _commit(work, found.get(f"{cited}^{{commit}}")) for cited in ids}


def branch_artifact(work: Work, ref: str) -> Artifact:
    return Artifact(kind="branch", ref=storable(short_name(ref)), commit=work.branches[ref])


def _branch(work: Work, name: str) -> Citation:
    if not (ref := work.full_name(name)):
        # A lander may delete what it has landed.
        return Citation(Standing.FOREIGN) if name in work.lane.pins else Citation(Standing.MISSING, "does not exist")
    if own := work.own_branch(ref):
        return Citation(Standing.OWN, artifact=branch_artifact(work, own))
    if work.baseline.is_base(ref):
        return Citation(Standing.FOREIGN, "is the base branch, not this lane's work")
    if work.refs[ref] == work.baseline.base:
        return Citation(Standing.FOREIGN, "has no commits beyond the base")
    if work.refs[ref] in work.baseline.old_tips:
        return Citation(Standing.FOREIGN, "is older than this run, not this lane's work")
    return Citation(Standing.FOREIGN, "does not end in a commit of this lane's")


def _commit(work: Work, commit: str | None) -> Citation:
    if not commit:
        return Citation(Standing.MISSING, "is not the id of a commit in this repository")
    return Citation(Standing.OWN) if commit in work.commits else Citation(Standing.FOREIGN, "was not made by this lane")
