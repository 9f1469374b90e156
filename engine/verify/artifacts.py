"""The `artifact` check: what a lane emitted, and whether that is of a kind that it owes."""

from collections import Counter

from engine.config.model import Emission
from engine.lane.documents import Status
from engine.text import count, some_of
from engine.verify.citations import Citations, Standing
from engine.verify.cited_files import uncited_files
from engine.verify.cited_git import branch_artifact
from engine.verify.model import Artifact, Audit, Check, Result
from engine.verify.shapes import Kind
from engine.verify.wording import quoted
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


def find_emissions(work: Work, citations: Citations, audit: Audit) -> list[Artifact]:
    """Everything that we found it to have emitted, cited or not."""
    lane = work.lane
    cited = [citation.artifact for citation in citations.values() if citation.artifact]
    cited_tips = {artifact.commit for artifact in cited if artifact.kind == "branch"}
    # Its starting branch often ends in the same commit as the one that it named.
    uncited = {tip: branch_artifact(work, ref) for ref, tip in work.branches.items() if tip not in cited_tips}
    found = [
        *cited,
        *(() if lane.pins else uncited.values()),
        *uncited_files(work, [ref for kind, ref in citations if kind is Kind.FILE]),
        *(Artifact(kind="land", ref=ref, commit=pin) for ref, pin in lane.pins.items() if ref in audit.landed),
    ]
    filings = [Artifact(kind="filing", ref=filing.ref or filing.title) for filing in lane.filings]
    named = {filing.ref for filing in filings}
    return sorted({it for it in found if it.kind != "filing" or it.ref not in named}, key=_order) + filings


def check_artifact(work: Work, emissions: list[Artifact], citations: Citations, audit: Audit) -> Check:
    lane = work.lane
    found = Counter(artifact.kind for artifact in emissions if _KINDS[artifact.kind][0] in lane.fleet.emits)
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
        detail = f"Found no {' and no '.join(_OWED[kind] for kind in lane.fleet.emits)}."
    return Check(name=NAME, result=Result.UNCHECKED if unseen else Result.FAILED, detail=detail)


def _order(artifact: Artifact) -> tuple[int, str]:
    return list(_KINDS).index(artifact.kind), artifact.ref
