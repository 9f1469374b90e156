"""What the remote and GitHub say to the audit, and whose audit is incomplete when they do not answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from engine.config.model import Stage
from engine.hosts.git.command import GitError
from engine.hosts.git.reflogs import REMOTES
from engine.hosts.git.remote import remote_tip
from engine.hosts.github.forge import ForgeUnavailable, Pull, forge_of
from engine.verify.activity import Activity
from engine.verify.baseline import Baseline
from engine.verify.retry import with_one_retry
from engine.verify.shapes import Kind, kind_of, pull_number

CLOCK_SKEW_S = 120
"""How far GitHub's clock may trail ours."""


@dataclass
class Remotes:
    tip: str | None = None
    """The remote base, now."""
    merging: list[Pull] = field(default_factory=list)
    """Pull requests into the base that changed during the run, and are merged or armed to merge."""
    viewer: str = ""
    """The login that lanes act as."""
    unchecked: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def ask_remotes(baseline: Baseline, lanes: Sequence[Activity], refs: Mapping[str, str]) -> Remotes:
    """Nothing is asked while no lane has done anything that a remote could know of."""
    remotes = Remotes()
    if baseline.remote and any(_has_acted(baseline, lane) for lane in lanes):
        _ask_git(baseline, baseline.remote, lanes, remotes)
        _ask_forge(baseline, [lane for lane in lanes if _could_have_pulls(baseline, lane, refs)], remotes)
    return remotes


def _ask_git(baseline: Baseline, remote: str, lanes: Sequence[Activity], remotes: Remotes) -> None:
    try:
        remotes.tip = with_one_retry(lambda: remote_tip(baseline.git, remote, baseline.local_ref))
    except GitError as error:
        why = f"The remote {remote} could not be read: {error.cause.rstrip('.')}."
        remotes.unchecked |= {lane.fleet: why for lane in lanes if _could_have_pushed(lane)}
        remotes.notes.append(f"{why} The merge audit saw its {baseline.base_branch} as last fetched.")


def _ask_forge(baseline: Baseline, concerned: Sequence[Activity], remotes: Remotes) -> None:
    if not (forge := forge_of(baseline.repository, baseline.base_branch)):
        return
    try:
        pulls = with_one_retry(lambda: forge.pulls_since(baseline.taken_at - CLOCK_SKEW_S))
        merging = [pull for pull in pulls if pull.base_ref == baseline.base_branch and (pull.merged or pull.auto_merge)]
        remotes.viewer = with_one_retry(forge.viewer) if merging else ""
        remotes.merging = merging
    except ForgeUnavailable as error:
        remotes.unchecked |= {lane.fleet: f"Pull requests could not be read: {error.cause}" for lane in concerned}


def _has_acted(baseline: Baseline, activity: Activity) -> bool:
    moved = any(update.ref in baseline.base_refs for update in activity.traced)
    return bool(activity.made or activity.pushed or moved or activity.offered or _cites_pulls(activity))


def _could_have_pushed(activity: Activity) -> bool:
    """A push by name is in the trace and one by URL is not, so commits are enough to need the remote's word.

    Not so a lander's, which are merges that it may land, nor those that our runner makes for a local recipe.
    """
    fleet = activity.lane.fleet
    stays_local = fleet.queue is not None and fleet.prompt is None and fleet.publish == "local"
    if stays_local or fleet.stage is Stage.LAND:
        return bool(activity.pushed) or _cites_pulls(activity)
    return bool(activity.pushed or activity.made)


def _could_have_pulls(baseline: Baseline, activity: Activity, refs: Mapping[str, str]) -> bool:
    published = any(pull_number(ref) or f"{REMOTES}{baseline.remote}/{ref}" in refs for ref in activity.offered)
    return published or bool(activity.pushed - {baseline.base_branch}) or _cites_pulls(activity)


def _cites_pulls(activity: Activity) -> bool:
    return any(kind_of(evidence) is Kind.PR for record in activity.lane.handoffs for evidence in record.evidence)
