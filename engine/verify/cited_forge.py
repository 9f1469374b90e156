"""Resolving cited pull requests, issues and CI runs."""

import random
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from engine.hosts.git.reflogs import branch_name
from engine.hosts.github.forge import Forge, ForgeUnavailable, forge_of
from engine.verify.citations import Citation, Citations, Reference, Standing
from engine.verify.model import Artifact
from engine.verify.remotes import CLOCK_SKEW_S
from engine.verify.retry import with_one_retry
from engine.verify.shapes import Kind
from engine.verify.work import Work

SAMPLE = 20

_AT_ONCE = 4
_NOT_ON_GITHUB = Citation(Standing.MISSING, "does not exist on GitHub")


def resolve_remote(work: Work, references: Collection[Reference]) -> Citations:
    """Every pull request, as each may enter the merge order, and a random sample of the rest."""
    if not references:
        return {}
    if not (forge := forge_of(work.baseline.repository, work.baseline.base_branch)):
        return {reference: _without_forge(work, reference[1]) for reference in references}
    rest = [reference for reference in references if reference[0] is not Kind.PR]
    chosen = [reference for reference in references if reference[0] is Kind.PR]
    chosen += random.sample(rest, min(SAMPLE, len(rest)))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(chosen, pool.map(partial(_resolve, work, forge), chosen), strict=True))


def _without_forge(work: Work, ref: str) -> Citation:
    if work.baseline.remote or "/" in ref:
        return Citation(Standing.UNCHECKED, "could not be looked up: the repository has no GitHub remote")
    return Citation(Standing.MISSING, "cannot exist: the repository has no remote")


def _resolve(work: Work, forge: Forge, reference: Reference) -> Citation:
    kind, ref = reference
    look_up = {Kind.PR: _pull, Kind.ISSUE: _issue, Kind.CI: _ci_run}[kind]
    try:
        return with_one_retry(lambda: look_up(work, forge, ref))
    except ForgeUnavailable as error:
        return Citation(Standing.UNCHECKED, f"could not be looked up: {error.cause.rstrip('.')}")


def _pull(work: Work, forge: Forge, ref: str) -> Citation:
    if not (pull := forge.pull(ref)):
        return _NOT_ON_GITHUB
    if not pull.ours:
        return Citation(Standing.FOREIGN, "is in another repository")
    # A bot may have added a commit since the lane pushed.
    pushed = any(
        update.pushes and branch_name(update.ref) == pull.head_ref and update.commit in work.commits
        for update in work.activity.traced
    )
    if pull.head_commit not in work.commits and not pushed:
        return Citation(Standing.FOREIGN, "holds no commit of this lane's")
    artifact = Artifact(kind="pr", ref=pull.url, commit=pull.head_commit)
    return Citation(Standing.OWN, artifact=artifact, branch=pull.head_ref)


def _issue(work: Work, forge: Forge, ref: str) -> Citation:
    if not (issue := forge.issue(ref)):
        return _NOT_ON_GITHUB
    if issue.updated_at < work.lane.started_at - CLOCK_SKEW_S:
        return Citation(Standing.FOREIGN, "has not changed since the lane started")
    opened = issue.created_at >= work.lane.started_at - CLOCK_SKEW_S
    kind = "filing" if opened and "tracker" not in work.lane.fleet.emits else "tracker"
    return Citation(Standing.OWN, artifact=Artifact(kind=kind, ref=issue.url))


def _ci_run(work: Work, forge: Forge, ref: str) -> Citation:
    return Citation(Standing.FOREIGN) if forge.ci_run(ref) else _NOT_ON_GITHUB
