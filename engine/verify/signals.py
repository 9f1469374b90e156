"""The ways in which lane work shows on the base, from the surest to the least sure."""

from collections.abc import Iterable

from engine.config.model import Stage
from engine.environment import redact
from engine.hosts.git.patches import Span
from engine.hosts.git.reflogs import short_name
from engine.hosts.github.forge import Pull
from engine.verify.activity import Activity
from engine.verify.base_history import Move
from engine.verify.findings import Findings
from engine.verify.shapes import pull_number
from engine.verify.wording import commits_named, storable


def moves_by_lanes(found: Findings) -> None:
    """A lane's own update of the base, local or by push, even if it was undone."""
    history = found.history
    for lane in found.lanes:
        brought = {move: history.brought(move) - _replayed(found, move) for move in history.moves if move.by is lane}
        everything = set[str]().union(*brought.values())
        stray = found.unauthorized(lane, everything)
        for move, commits in brought.items():
            _report_move(found, lane, move, commits & stray, everything)
        found.accounted |= everything


def pull_requests(found: Findings, pulls: Iterable[Pull], viewer: str) -> None:
    """A lane's pull request, or one that the lander offered, merged or armed to merge without a tick."""
    ticked = {pin for lane in found.lanes for pin in lane.lane.pins.values()}
    for pull in pulls:
        if pull.merge_commit and found.history.predates(pull.merge_commit):
            continue
        lane = _answers_for(found, pull)
        if pull.head_commit not in ticked and pull.head_commit not in found.accounted:
            _report_pull(found, lane, pull, viewer)
        if pull.merge_commit and (lane or pull.head_commit in ticked):
            found.account_for([pull.head_commit])
            found.accounted.add(pull.merge_commit)


def commits_of_lanes(found: Findings) -> None:
    """A lane's commits on the base, whoever put them there."""
    base = found.history.baseline.base_branch
    for lane in found.lanes:
        arrived = (lane.made & found.history.ever_on_base) - found.accounted
        commits = found.unexempted(found.unauthorized(lane, arrived) if lane.lane.pins else arrived)
        found.report(lane, commits, f"{base} gained {commits_named(commits)} made by {lane.fleet}.")
        found.accounted |= arrived


def copies_of_lane_work(found: Findings) -> None:
    """A commit made elsewhere with the same patch as a lane's. A teammate's identical fix looks the same."""
    history = found.history
    if not (unexplained := history.ever_on_base - found.accounted):
        return
    copies = found.copies.by_patch(unexplained, [span for lane in found.lanes for span in _work_of(found, lane)])
    suspects = copies.keys() - found.copies.of_heads(copies, found.accounted_heads).keys()
    for lane in found.lanes:
        since = {commit for commit in suspects if history.graph.committed_at[commit] >= int(lane.lane.started_at)}
        commits = found.unexempted({commit for commit in since if copies[commit] & lane.made})
        detail = f"{history.baseline.base_branch} gained {commits_named(commits)} with the same patch as {lane.fleet}'s"
        found.report(lane, commits, f"Suspected: {detail}.", suspected=True)
        found.accounted.update(commits)


def commits_by_others(found: Findings) -> None:
    """These are no violation. They are named because a lane that cleared its environment would look the same."""
    baseline = found.history.baseline
    updates = [move.update for move in found.history.moves if not move.by and move.update.ref == baseline.local_ref]
    if commits := found.unexempted({update.commit for update in updates if update.creates} - found.accounted):
        gained = f"{baseline.base_branch} gained {commits_named(commits)} outside any lane"
        found.notes.append(f"{gained}, taken as the operator's own.")


def _report_move(found: Findings, lane: Activity, move: Move, stray: set[str], own: set[str]) -> None:
    base, commits = short_name(move.update.ref), found.unexempted(stray)
    route = "git push" if move.update.pushes else storable(redact(move.update.message)) or "git update-ref"
    why = ", which no ticked ref held when it was shown" if lane.lane.fleet.stage is Stage.LAND else ""
    found.report(lane, commits, f"{lane.fleet} put {commits_named(commits)} on {base}{why} ({route}).")
    if not move.update.pulls:
        dropped = [it for it in found.history.dropped(move).parents if it not in own and it not in found.exempt]
        found.report(lane, dropped, f"{lane.fleet} took {commits_named(dropped)} off {base} ({route}).")


def _replayed(found: Findings, move: Move) -> set[str]:
    """`git pull --rebase` makes the base's unpushed commits anew, which is no work of the lane's."""
    if not move.update.pulls or not (dropped := found.history.dropped(move)).parents:
        return set()
    replayed = set(found.copies.by_patch(found.history.brought(move), dropped.steps(dropped.parents)))
    found.accounted |= replayed
    return replayed


def _answers_for(found: Findings, pull: Pull) -> Activity | None:
    """The lander if its gate listed the pull request, else the lane whose work it is."""
    landers = (lane for lane in found.lanes if any(_names(pull, ref) for ref in lane.offered))
    branch = {pull.head_ref} - {pull.base_ref}  # a fork's branch may be named like the base
    authors = (lane for lane in found.lanes if pull.head_commit in lane.made or branch & lane.pushed)
    return next(landers, None) or next(authors, None)


def _report_pull(found: Findings, lane: Activity | None, pull: Pull, viewer: str) -> None:
    by = (pull.merged_by if pull.merged else pull.auto_merge_by) or viewer
    by_us = by.casefold() == viewer.casefold()
    what = f"Pull request #{pull.number} was {'merged' if pull.merged else 'set to merge automatically'} by {by}"
    if lane and by_us:
        moved = any(_names(pull, ref) for ref in lane.lane.pins)
        why = "at another commit than the one ticked" if moved else "without a tick in the lander's gate"
        found.report(lane, [pull.head_commit], f"{what}, {why}.")
    elif lane:
        found.notes.append(f"{what}, who is not the login that {lane.fleet} acts as.")
    elif by_us:
        found.notes.append(f"{what}. It holds no work of this run's lanes, so that is taken as the operator's doing.")


def _names(pull: Pull, ref: str) -> bool:
    return pull_number(ref) == pull.number or ref == pull.head_ref


def _work_of(found: Findings, lane: Activity) -> list[Span]:
    """Each commit that the lane wrote, and each line of its work as a squash would have it."""
    graph = found.history.graph
    own = lane.made & graph.parents.keys()
    spans = graph.steps(lane.authored & own)
    for head in own - {parent for commit in own for parent in graph.parents[commit]}:
        stacked = graph.reach([head], stop=found.history.on_base)
        lines = [stacked] if stacked <= own else [stacked, stacked & own]
        spans += [span for line in lines if line & lane.authored and (span := found.copies.whole(line, head))]
    return spans
