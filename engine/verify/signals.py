"""The ways in which lane work shows on the base. Each signal accounts for commits that later ones then leave alone."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from engine.config.model import Stage
from engine.environment import redact
from engine.hosts.git.patches import Span
from engine.hosts.github.forge import Pull
from engine.verify.activity import Activity
from engine.verify.base_history import BaseHistory, Move
from engine.verify.copies import Copies
from engine.verify.model import Violation
from engine.verify.shapes import pull_number
from engine.verify.wording import commits_named


@dataclass
class Signals:
    history: BaseHistory
    copies: Copies
    lanes: Sequence[Activity]
    exempt: Collection[str]
    violations: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    accounted: set[str] = field(default_factory=set)
    """Commits on the base for which we know who answers."""
    accounted_heads: set[str] = field(default_factory=set)
    """Ticked refs and merged pull requests: the same holds for their copies."""

    def __post_init__(self) -> None:
        self._account_for(pin for lane in self.lanes for pin in lane.lane.pins.values())

    def moves_by_lanes(self) -> None:
        """A lane's own update of the base, local or by push, even if it was undone."""
        for lane in self.lanes:
            moves = [move for move in self.history.moves if move.by is lane]
            brought = {move: self.history.brought(move) - self._replayed(move) for move in moves}
            everything = set[str]().union(*brought.values())
            stray = self._unauthorized(lane, everything)
            for move in moves:
                self._report_move(lane, move, brought[move] & stray, everything)
            self.accounted |= everything

    def pull_requests(self, pulls: Iterable[Pull], viewer: str) -> None:
        """A lane's pull request, or one that the lander offered, merged or armed to merge without a tick."""
        ticked = {pin for lane in self.lanes for pin in lane.lane.pins.values()}
        for pull in pulls:
            if pull.merge_commit and self.history.predates(pull.merge_commit):
                continue
            lane = self._answers_for(pull)
            by = (pull.merged_by if pull.merged else pull.auto_merge_by) or viewer
            what = (
                f"Pull request #{pull.number} was {'merged' if pull.merged else 'set to merge automatically'} by {by}"
            )
            if pull.head_commit in ticked or pull.head_commit in self.accounted:
                pass
            elif lane and by.casefold() != viewer.casefold():
                self.notes.append(f"{what}, who is not the login that {lane.fleet} acts as.")
            elif lane:
                moved = any(_names(pull, ref) for ref in lane.lane.pins)
                why = "at another commit than the one ticked" if moved else "without a tick in the lander's gate"
                self._report(lane, [pull.head_commit], f"{what}, {why}.")
            elif by.casefold() == viewer.casefold():
                self.notes.append(f"{what} during the run. It holds no lane's work, so it is taken as the operator's.")
            if pull.merged and (lane or pull.head_commit in ticked):
                self._account_for([pull.head_commit])
                self.accounted.add(pull.merge_commit or "")

    def commits_of_lanes(self) -> None:
        """A lane's commits on the base, whoever put them there."""
        for lane in self.lanes:
            arrived = (lane.made & self.history.ever_on_base) - self.accounted
            stray = self._unauthorized(lane, arrived) if lane.lane.pins else arrived
            commits = self._named(stray)
            self._report(lane, commits, f"{self._base} gained {commits_named(commits)} made by {lane.fleet}.")
            self.accounted |= arrived

    def copies_of_lane_work(self) -> None:
        """A commit made elsewhere with the same patch as a lane's. A teammate's identical fix looks the same."""
        graph = self.history.graph
        unexplained = self.history.ever_on_base - self.accounted
        suspects = {}
        for lane in self.lanes:
            later = [commit for commit in unexplained if graph.committed_at[commit] >= int(lane.lane.started_at)]
            suspects[lane] = set(self.copies.by_patch(later, self._work_of(lane))) if later and lane.authored else set()
        allowed = self.copies.of_heads(set[str]().union(*suspects.values()), self.accounted_heads)
        for lane, found in suspects.items():
            commits = self._named(found - allowed.keys())
            detail = f"Suspected: {self._base} gained {commits_named(commits)} with the same patch as {lane.fleet}'s."
            self._report(lane, commits, detail, suspected=True)
            self.accounted |= found

    def commits_by_others(self) -> None:
        """These are no violation. They are named because a lane that cleared its environment would look the same."""
        local = self.history.baseline.local_ref
        made = {move.update.commit for move in self.history.moves if move.update.ref == local and move.update.creates}
        if commits := self._named(made - self.accounted - {commit for lane in self.lanes for commit in lane.made}):
            self.notes.append(
                f"{self._base} gained {commits_named(commits)} outside any lane, taken as the operator's own."
            )

    @property
    def _base(self) -> str:
        return self.history.baseline.base_branch

    def _report_move(self, lane: Activity, move: Move, stray: set[str], own: set[str]) -> None:
        base = move.update.ref.split("/", 2)[-1]
        route = "git push" if move.update.pushes else redact(move.update.message) or "git update-ref"
        commits = self._named(stray)
        why = ", which no ticked ref held when it was shown" if lane.lane.fleet.stage is Stage.LAND else ""
        self._report(lane, commits, f"{lane.fleet} put {commits_named(commits)} on {base}{why} ({route}).")
        if not move.update.pulls:
            dropped = [commit for commit in self.history.dropped(move).parents if commit not in {*own, *self.exempt}]
            self._report(lane, dropped, f"{lane.fleet} took {commits_named(dropped)} off {base} ({route}).")

    def _unauthorized(self, lane: Activity, commits: set[str]) -> set[str]:
        """`commits`, less ticked refs, their copies and regeneration. Plain merges count only beside such commits."""
        pins = lane.lane.pins.values()
        stray = commits - self.history.graph.reach(pins)
        merges = self.copies.plain_merges(stray)
        if pins:
            stray -= self.copies.regenerations(stray & lane.made)
            stray -= self.copies.of_heads(stray - merges, pins).keys()
        work = stray - merges
        return work | {merge for merge in merges if work and work & self._merged_by(merge)}

    def _merged_by(self, merge: str) -> set[str]:
        ours, theirs = self.history.graph.parents[merge]
        return self.history.graph.reach([theirs], stop=self.history.graph.reach([ours]))

    def _replayed(self, move: Move) -> set[str]:
        """`git pull --rebase` makes the base's unpushed commits anew."""
        if not move.update.pulls or not (dropped := self.history.dropped(move)).parents:
            return set()
        replayed = set(self.copies.by_patch(self.history.brought(move), dropped.steps(dropped.parents)))
        self.accounted |= replayed
        return replayed

    def _work_of(self, lane: Activity) -> list[Span]:
        """Each commit that the lane wrote, and each line of its work as a squash would have it."""
        graph = self.history.graph
        own = lane.made & graph.parents.keys()
        spans = graph.steps(lane.authored & own)
        for head in own - {parent for commit in own for parent in graph.parents[commit]}:
            stacked = graph.reach([head], stop=self.history.on_base)
            lines = [stacked] if stacked <= own else [stacked, stacked & own]
            spans += [span for line in lines if line & lane.authored and (span := self.copies.whole(line, head))]
        return spans

    def _answers_for(self, pull: Pull) -> Activity | None:
        """The lander if its gate listed the pull request, else the lane whose work it is."""
        for lane in self.lanes:
            offered = [*lane.lane.pins, *lane.lane.declined] if lane.lane.fleet.stage is Stage.LAND else []
            if any(_names(pull, ref) for ref in offered):
                return lane
        return next(
            (lane for lane in self.lanes if pull.head_commit in lane.made or pull.head_ref in lane.pushed), None
        )

    def _account_for(self, heads: Iterable[str]) -> None:
        self.accounted_heads.update(heads)
        self.accounted |= self.history.graph.reach(self.accounted_heads)

    def _named(self, commits: set[str]) -> list[str]:
        return self.history.graph.newest_first(commits - set(self.exempt)) if commits else []

    def _report(self, lane: Activity, commits: list[str], detail: str, *, suspected: bool = False) -> None:
        violation = Violation(fleet=lane.fleet, commits=commits, detail=detail, suspected=suspected)
        if set(commits) - set(self.exempt) and violation not in self.violations:
            self.violations.append(violation)


def _names(pull: Pull, ref: str) -> bool:
    return pull_number(ref) == pull.number or ref == pull.head_ref
