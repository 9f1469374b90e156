"""The `artifact` check, and what a lane hands on: its mergeable refs and the numbers that it took."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from engine.config.model import Emission
from engine.hosts.git.patches import changed_paths
from engine.hosts.git.reflogs import BRANCHES
from engine.lane.documents import Handoff, Mergeable, Status
from engine.text import count, some_of
from engine.verify.citations import Citations, Standing
from engine.verify.cited_files import uncited_files
from engine.verify.cited_git import branch_artifact
from engine.verify.model import Artifact, Audit, Check, Result
from engine.verify.references import references_of
from engine.verify.shapes import Kind
from engine.verify.wording import quoted, storable
from engine.verify.work import Work

NAME = "artifact"

_KINDS = {
    "branch": (Emission.BRANCHES, "branch", "branches"),
    "pr": (Emission.BRANCHES, "pull request", ""),
    "file": (Emission.FILES, "file", ""),
    "filing": (Emission.FILINGS, "filing", ""),
    "tracker": (Emission.TRACKER, "tracker item", ""),
    "land": (Emission.LANDS, "landed ref", ""),
}
_OWED = {
    Emission.BRANCHES: "branch with commits of its own",
    Emission.FILINGS: "filing",
    Emission.FILES: "file of its own",
    Emission.TRACKER: "tracker item that it changed",
    Emission.LANDS: "ticked ref on the base",
}
_NUMBERED = re.compile(r"(?:[A-Za-z]+[-_])?(\d+)(?:[-_. ]|$)")


def find_emissions(work: Work, citations: Citations, audit: Audit) -> list[Artifact]:
    """Everything that we found it to have emitted, cited or not."""
    lane = work.lane
    cited = [citation.artifact for citation in citations.values() if citation.artifact]
    cited_tips = {artifact.commit for artifact in cited if artifact.kind == "branch"}
    # Its starting branch often ends in the same commit as the one that it named.
    uncited = {tip: branch_artifact(work, ref) for ref, tip in work.branches.items() if tip not in cited_tips}
    found = [
        *cited,
        *(artifact for tip, artifact in uncited.items() if not lane.pins),
        *uncited_files(work),
        *(Artifact(kind="land", ref=ref, commit=pin) for ref, pin in lane.pins.items() if ref in audit.landed),
    ]
    filings = [Artifact(kind="filing", ref=filing.ref or filing.title) for filing in lane.filings]
    named = {filing.ref for filing in filings}
    return sorted({it for it in found if it.kind != "filing" or it.ref not in named}, key=_order) + filings


def check_artifact(work: Work, emissions: list[Artifact], citations: Citations, audit: Audit) -> Check:
    lane = work.lane
    owed = lane.fleet.emits or list(Emission)
    found = Counter(artifact.kind for artifact in emissions if _KINDS[artifact.kind][0] in owed)
    done = [record.item for record in lane.handoffs if record.status is Status.DONE]
    unlanded = [quoted(item) for item in done if item in lane.pins and item not in audit.landed]
    if found and not unlanded:
        counted = ", ".join(count(number, *_KINDS[kind][1:]) for kind, number in found.items())
        return Check(name=NAME, result=Result.PASSED, detail=f"Found {counted}.")
    if lane.handoffs and not done:
        return Check(name=NAME, result=Result.PASSED, detail="It owes none: every record says that it was not done.")
    if unlanded:
        unseen = lane.fleet.name in audit.unchecked
        detail = f"It says that it landed {some_of(unlanded)}, but the ticked commit is not on the base."
    else:
        unseen = any(citation.standing is Standing.UNCHECKED for citation in citations.values())
        detail = f"Found no {' and no '.join(_OWED[kind] for kind in lane.fleet.emits) or 'artifact of any kind'}."
    return Check(name=NAME, result=Result.UNCHECKED if unseen else Result.FAILED, detail=detail)


def find_mergeable(work: Work, citations: Citations) -> list[Mergeable]:
    """One for each branch of its own that `done` records cite, by name, by its last commit or by its pull request."""
    lane = work.lane
    records: dict[str, list[Handoff]] = {}
    commits: dict[str, str] = {}
    pulls: dict[str, str | None] = {}
    for record in lane.handoffs:
        if record.status is Status.DONE and not lane.pins:
            for ref, commit, pull in _offered(work, record, citations):
                records.setdefault(ref, []).append(record)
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


def _offered(work: Work, record: Handoff, citations: Citations) -> Iterator[tuple[str, str, str | None]]:
    """(ref, commit, pull request) for each branch that the record offers."""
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
    if not branches:
        ids = tuple(ref.lower() for kind, ref in references if kind is Kind.COMMIT)
        by_tip = {tip: branch_artifact(work, ref) for ref, tip in work.branches.items() if tip.startswith(ids)}
        branches = {branch.ref: branch for branch in by_tip.values()}
    return ((ref, branch.commit or "", pulls.get(ref)) for ref, branch in branches.items())


def _order(artifact: Artifact) -> tuple[int, str]:
    return list(_KINDS).index(artifact.kind), artifact.ref
