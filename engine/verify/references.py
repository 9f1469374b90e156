"""The `references` check: we resolve what the records cite ourselves."""

from collections import defaultdict
from collections.abc import Iterator

from engine.config.model import Emission, Stage
from engine.lane.documents import Evidence, Handoff, Status
from engine.text import count
from engine.verify.citations import Citation, Citations, Reference, Standing
from engine.verify.cited_files import resolve_files
from engine.verify.cited_forge import resolve_remote
from engine.verify.cited_git import resolve_branches, resolve_commits
from engine.verify.model import Check, Result
from engine.verify.shapes import Kind, kind_of, looks_like, place_of
from engine.verify.wording import first_of, quoted
from engine.verify.work import Work

NAME = "references"


def resolve(work: Work) -> Citations:
    """All local references, and a sample of the remote ones."""
    cited: dict[Kind, set[str]] = defaultdict(set)
    for record in work.lane.handoffs:
        for kind, ref in references_of(work, record):
            cited[kind].add(ref)
    return {
        **resolve_branches(work, cited[Kind.BRANCH]),
        **resolve_commits(work, cited[Kind.COMMIT]),
        **resolve_files(work, cited[Kind.FILE]),
        **resolve_remote(work, [(kind, ref) for kind in (Kind.PR, Kind.ISSUE, Kind.CI) for ref in sorted(cited[kind])]),
    }


def references_of(work: Work, record: Handoff) -> list[Reference]:
    return [reference for evidence in record.evidence if (reference := _reference(work, evidence))]


def check_references(work: Work, citations: Citations) -> Check:
    records = work.lane.handoffs
    if faults := [fault for record in records for fault in _faults(work, record, citations)]:
        return Check(name=NAME, result=Result.FAILED, detail=first_of(faults))
    if unchecked := [_said(*pair) for pair in citations.items() if pair[1].standing is Standing.UNCHECKED]:
        return Check(name=NAME, result=Result.UNCHECKED, detail=first_of([f"The {said}." for said in unchecked]))
    cited = {_reference(work, evidence) or evidence.ref for record in records for evidence in record.evidence}
    free = sum(isinstance(reference, str) for reference in cited)
    if not cited:
        return Check(name=NAME, result=Result.NOT_APPLICABLE, detail="No record cites anything.")
    if not citations:
        return Check(name=NAME, result=Result.ASSUMED, detail="Its evidence is free text, which cannot be looked up.")
    detail = f"Resolved {len(citations)} of {count(len(cited), 'reference')}"
    detail += "; the remote ones are a random sample" if len(citations) + free < len(cited) else ""
    detail += f"; {free} in free text cannot be looked up" if free else ""
    return Check(name=NAME, result=Result.PASSED, detail=f"{detail}.")


def _reference(work: Work, evidence: Evidence) -> Reference | None:
    ref = evidence.ref.strip()
    kind = kind_of(evidence)
    if kind in (Kind.BRANCH, Kind.COMMIT):
        ref = ref.rpartition("..")[2] or ref  # a range stands for its end
        kind = Kind.BRANCH if work.full_name(ref) else Kind.COMMIT if looks_like(Kind.COMMIT, ref) else kind
    elif kind != evidence.kind.strip().lower() and work.full_name(ref):
        kind = Kind.BRANCH
    return (kind, ref) if kind else None


def _faults(work: Work, record: Handoff, citations: Citations) -> Iterator[str]:
    cited = {reference: citations[reference] for reference in references_of(work, record) if reference in citations}
    standings = {citation.standing for citation in cited.values()}
    # Beside work of its own, a record may name the commit at fault or the branch that it stands on.
    unfounded = _claims_output(work, record) and not standings & {Standing.OWN, Standing.UNCHECKED}
    # So may one about a file against which the lane filed a defect.
    filed = any(kind is Kind.FILE and place_of(ref)[0] in work.filed_paths for kind, ref in cited)
    outputs = (Kind.BRANCH, Kind.PR) if filed else (Kind.BRANCH, Kind.PR, Kind.COMMIT)
    for reference, citation in cited.items():
        if citation.standing is Standing.MISSING or (unfounded and reference[0] in outputs):
            yield f"Item {quoted(record.item)}: the {_said(reference, citation)}."


def _claims_output(work: Work, record: Handoff) -> bool:
    """The lander cites the base and others' branches rightly, and so does a fleet that only reports on them."""
    fleet = work.lane.fleet
    return record.status is Status.DONE and Emission.BRANCHES in fleet.emits and fleet.stage is not Stage.LAND


def _said(reference: Reference, citation: Citation) -> str:
    kind, ref = reference
    noun = {Kind.PR: "pull request", Kind.CI: "CI run"}.get(kind, kind)
    return f"{noun} {quoted(ref)} {citation.why}"
