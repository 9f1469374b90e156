"""What a lane hands on: its mergeable refs and the numbers that it took."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from engine.config.model import Emission
from engine.hosts.git.patches import changed_paths
from engine.hosts.git.reflogs import BRANCHES
from engine.lane.documents import Evidence, Handoff, Mergeable, Status
from engine.text import count
from engine.verify.citations import Citations, Standing
from engine.verify.cited_git import branch_artifact
from engine.verify.model import Artifact
from engine.verify.references import references_of
from engine.verify.shapes import Kind, place_of
from engine.verify.wording import storable
from engine.verify.work import Work

_NUMBERED = re.compile(r"(?:[A-Za-z]+[-_])?(\d+)(?:[-_. ]|$)")


class _Offer(NamedTuple):
    ref: str
    commit: str
    pull: str | None = None


def find_mergeable(work: Work, citations: Citations) -> list[Mergeable]:
    """One for each branch of its own that a `done` record names, or that only it can mean."""
    lane = work.lane
    named = [(record, _named(work, record, citations)) for record in lane.handoffs if not lane.pins]
    unnamed = _Unnamed(work, taken={offer.commit for _, offers in named for offer in offers})
    records: dict[str, list[Handoff]] = {}
    commits: dict[str, str] = {}
    pulls: dict[str, str | None] = {}
    for record, offers in named:
        if record.status is Status.DONE:
            for (ref, commit, pull), share in _shares(record, offers or unnamed.meant_by(record)):
                records.setdefault(ref, []).append(share)
                commits[ref] = commit
                pulls[ref] = pull or pulls.get(ref)
    return [
        Mergeable(
            fleet=lane.fleet.name,
            ref=ref,
            commit=commits[ref],
            run=lane.run,
            item=citing[0].item,
            summary=citing[0].summary + (f" (and {count(len(citing) - 1, 'more item')})" if len(citing) > 1 else ""),
            degraded=lane.degraded,
            pr=pulls[ref],
            paths=sorted(map(storable, work.changes.get(commits[ref], {}))),
            evidence=list(dict.fromkeys(evidence for record in citing for evidence in record.evidence)),
        )
        for ref, citing in records.items()
    ]


def numbers_taken(work: Work, emissions: list[Artifact]) -> list[str]:
    """The leading numbers of the files that it added; if none has one, their names."""
    if not work.lane.fleet.sequences:
        return []
    on_branches = {path for changes in work.changes.values() for path, letter in changes.items() if letter == "A"}
    own = changed_paths(work.baseline.git, work.graph.steps(work.commits & work.graph.parents.keys()))
    added = {path for changes in own for path, letter in changes.items() if letter == "A" and path in on_branches}
    paths = [PurePosixPath(path) for path in added | {it.ref for it in emissions if it.kind == "file"}]
    paths = [path for path in paths if any(map(path.is_relative_to, work.lane.fleet.edits))] or paths
    numbers = {found[1] for path in paths if (found := _NUMBERED.match(path.name) or _NUMBERED.match(path.parent.name))}
    return sorted(numbers or {storable(path.stem) for path in paths})


def _shares(record: Handoff, offers: list[_Offer]) -> Iterable[tuple[_Offer, Handoff]]:
    """A record of several branches gives each only the evidence that names it, or it would be copied for each."""
    if len(offers) < 2:
        return [(offer, record) for offer in offers]
    naming: dict[str | None, list[Evidence]] = {}
    for evidence in record.evidence:
        naming.setdefault(evidence.ref.removeprefix(BRANCHES), []).append(evidence)
    own = ([evidence for name in offer for evidence in naming.get(name, ())] for offer in offers)
    return zip(offers, (record.model_copy(update={"evidence": it}) for it in own), strict=True)


def _named(work: Work, record: Handoff, citations: Citations) -> list[_Offer]:
    """The branches that the record cites by name, by pull request or by their last commit."""
    references = references_of(work, record)
    own = [citations[it] for it in references if it in citations and citations[it].standing is Standing.OWN]
    branches = {it.artifact.ref: it.artifact for it in own if it.artifact and it.artifact.kind == "branch"}
    pulls = {}
    for citation in own:
        if citation.artifact and citation.branch:
            local = BRANCHES + citation.branch
            same = (ref for ref, branch in branches.items() if branch.commit == citation.artifact.commit)
            ref = next(same, citation.branch if local in work.branches else citation.artifact.ref)
            branches[ref], pulls[ref] = citation.artifact, citation.artifact.ref
    offers = [_Offer(ref, branch.commit or "", pulls.get(ref)) for ref, branch in branches.items()]
    return offers or _ending_in(work, _commits_cited(work, [record]))


@dataclass
class _Unnamed:
    """The lane's branches that no record names. A guess must never offer work that is unfinished."""

    work: Work
    taken: set[str]

    def meant_by(self, record: Handoff) -> list[_Offer]:
        """The branch that holds the commits it cites. If all is done: the only one, or the only one with its files."""
        if Emission.BRANCHES not in self.work.lane.fleet.emits:
            return []
        cited = _commits_cited(self.work, [record])
        if holding := [tip for tip, commits in self._holds.items() if cited and cited <= commits]:
            return _ending_in(self.work, {min(holding, key=lambda tip: len(self._holds[tip]))})
        if self._unfinished:
            return []
        references = references_of(self.work, record)
        paths = {place_of(ref)[0] for kind, ref in references if kind is Kind.FILE}
        tips = {tip for tip in self._holds if not paths.isdisjoint(self.work.changes[tip])}
        if not tips and all(kind not in (Kind.BRANCH, Kind.PR) for kind, _ in references):  # or it means another
            tips = set(self.work.branches.values())
        return _ending_in(self.work, tips - self.taken) if len(tips) == 1 else []

    @cached_property
    def _unfinished(self) -> list[Handoff]:
        return [record for record in self.work.lane.handoffs if record.status is not Status.DONE]

    @cached_property
    def _holds(self) -> dict[str, set[str]]:
        unfinished = _commits_cited(self.work, self._unfinished)
        holds = {tip: self.work.graph.reach([tip]) for tip in self.work.branches.values() if tip not in self.taken}
        return {tip: commits for tip, commits in holds.items() if commits.isdisjoint(unfinished)}


def _commits_cited(work: Work, records: Iterable[Handoff]) -> set[str]:
    """Those of the lane's own."""
    ids = tuple(ref.lower() for record in records for kind, ref in references_of(work, record) if kind is Kind.COMMIT)
    return {commit for commit in work.commits if commit.startswith(ids)} if ids else set()


def _ending_in(work: Work, tips: set[str]) -> list[_Offer]:
    """One name for each of `tips`. The lane's starting branch often ends in the same commit as one that it named."""
    refs = {tip: ref for ref, tip in work.branches.items() if tip in tips}
    return [_Offer(branch_artifact(work, ref).ref, tip) for tip, ref in refs.items()]
