"""The merge audit: it looks at git and the forge, never at what lanes report."""

from collections.abc import Collection, Sequence

from engine.hosts.git.ref_trace import start_trace
from engine.hosts.git.reflogs import STASH, read_refs
from engine.hosts.git.repository import Repository
from engine.verify import signals
from engine.verify.activity import Activity, read_activity, trace_folder
from engine.verify.base_history import BaseHistory, read_base_history
from engine.verify.baseline import Baseline
from engine.verify.copies import Copies
from engine.verify.findings import Findings
from engine.verify.model import Audit, LaneEvidence
from engine.verify.remotes import Remotes, ask_remotes


def lane_environment(folder: str, checkout: str) -> dict[str, str]:
    """What to add to a lane's environment, so that its ref updates in `checkout`'s repository are kept in `folder`."""
    return start_trace(trace_folder(folder), under=[Repository.containing(checkout).common_dir, folder])


def audit_merges(
    baseline: Baseline, lanes: Sequence[LaneEvidence], generated: Collection[str], exempt: Collection[str]
) -> Audit:
    """Everything that has reached the base from `lanes` since the baseline, less the `exempt` commits.

    Each call gives the whole answer. It writes no ref and no index, and may fetch the remote base's objects.
    """
    refs = read_refs(baseline.git)
    activities = read_activity(baseline, lanes, refs)
    remotes = ask_remotes(baseline, activities, refs)
    pins = [pin for lane in lanes for pin in lane.pins.values()]
    of_pulls = [commit for pull in remotes.merging for commit in (pull.head_commit, pull.merge_commit) if commit]
    history = read_base_history(baseline, activities, refs, remotes.tip, also=[*pins, *of_pulls])
    copies = Copies(baseline.git, history.graph, generated)

    found = Findings(history, copies, activities, set(exempt))
    found.account_for(pins)
    signals.moves_by_lanes(found)
    signals.pull_requests(found, remotes.merging, remotes.viewer)
    signals.commits_of_lanes(found)
    signals.copies_of_lane_work(found)
    signals.commits_by_others(found)

    landed = _landed(history, copies, remotes, set(pins))
    return Audit(
        violations=found.violations,
        unchecked=remotes.unchecked,
        notes=[*remotes.notes, *found.notes, *_stash_notes(history, activities)],
        landed=[ref for lane in lanes for ref, pin in lane.pins.items() if pin in landed],
    )


def _landed(history: BaseHistory, copies: Copies, remotes: Remotes, pins: set[str]) -> set[str]:
    """The ticked commits that the base holds now, in any form."""
    merged = history.on_base | {pull.head_commit for pull in remotes.merging}
    landed = {pin for pin in pins if pin in merged or history.predates(pin)}
    copied = copies.of_heads(history.on_base - history.graph.reach(pins), pins - landed)
    return landed | (pins & set[str]().union(*copied.values()))


def _stash_notes(history: BaseHistory, lanes: Sequence[Activity]) -> list[str]:
    before, after = set(history.baseline.stash), set(history.stash)
    if before == after:
        return []
    users = [lane.fleet for lane in lanes if any(it.ref == STASH and it.commit in after - before for it in lane.traced)]
    added = f"{len(after - before)} added" + (f" (by {', '.join(users)})" if users else "")
    gone = [commit[:10] for commit in history.baseline.stash if commit not in after]
    removed = f"{len(gone)} removed" + (f" (`git stash store` brings back {', '.join(gone)})" if gone else "")
    return [f"The stash, which all worktrees share, changed during the run: {added}, {removed}."]
