"""What earlier runs have dealt with. A branch's record notes its findings, and comes back in `merge_order`."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.fleets.recipes.findings import Finding
from engine.hosts.git.command import Git
from engine.lane.documents import Assignment, Mergeable
from engine.report.fingerprints import fingerprints
from engine.report.supersession import SUPERSEDES
from engine.store.home import state_home
from engine.text import count

_FIXES = "fixes:"
_MOST_NOTED = 10_000
"""Keeps a record within its size limit."""


@dataclass(frozen=True)
class Sifted:
    fresh: list[Finding]
    waiting: list[Finding]
    """Fixed on a branch that has not landed."""
    filed: list[Finding]
    dismissed: list[Finding]

    def account(self) -> str:
        """What was set aside, or nothing."""
        parts = (
            (self.waiting, "fixed on branches that wait to land"),
            (self.filed, "filed by earlier runs"),
            (self.dismissed, "dismissed"),
        )
        return ", ".join(f"{count(len(found), 'finding')} {why}" for found, why in parts if found)


def sift(findings: list[Finding], assignment: Assignment) -> Sifted:
    """Work that waits on a branch is not done again, unless that branch now conflicts; nor is a filing raised anew."""
    sound = [ref for ref in _own(assignment) if assignment.base_branch not in ref.conflicts]
    waiting = {fingerprint for ref in sound for fingerprint in _fixed_by(ref)}
    filed, dismissed = set(assignment.filed), set(assignment.dismissed)
    sifted = Sifted([], [], [], [])
    for finding, (filing, filing_id) in zip(findings, _as_filed(findings, assignment), strict=True):
        if finding.fingerprint in dismissed or filing_id in dismissed:
            sifted.dismissed.append(finding)
        elif finding.fingerprint in waiting:
            sifted.waiting.append(finding)
        elif filing_id in filed:
            sifted.filed.append(filing)
        else:
            sifted.fresh.append(finding)
    return sifted


def _as_filed(findings: list[Finding], assignment: Assignment) -> Iterable[tuple[Finding, str]]:
    """Each finding as this recipe would have filed it, with that filing's fingerprint."""
    fleet = assignment.config
    if not (fleet.fix or fleet.prompt) or not (assignment.filed or assignment.dismissed):
        return ((finding, finding.fingerprint) for finding in findings)
    filings = [finding.not_fixed() if finding.fixable else finding for finding in findings]
    return zip(filings, fingerprints(Git(assignment.root), assignment.base, filings), strict=True)


def superseded(files: Sequence[str], assignment: Assignment) -> list[str]:
    """This fleet's branches that conflict with the base, and that a fresh one on `files` replaces."""
    stale = [ref for ref in _own(assignment) if assignment.base_branch in ref.conflicts]
    return [ref.ref for ref in stale if not set(files).isdisjoint(ref.paths)]


def branch_note(fixed: Sequence[Finding], replaced: Sequence[str]) -> str:
    """The note on a branch's evidence, which a later run reads."""
    fixes = " ".join([_FIXES, *(finding.fingerprint for finding in fixed[:_MOST_NOTED])])
    return f"{SUPERSEDES} {' '.join(replaced)}\n{fixes}" if replaced else fixes


def list_link(findings: Sequence[Finding], assignment: Assignment) -> Path:
    """Leads to the ranked file of exactly these findings, if a run has made one and it is still there."""
    identity = (assignment.root, assignment.fleet, sorted(finding.fingerprint for finding in findings))
    return Path(state_home(), "lists", hashlib.sha256(ascii(identity).encode()).hexdigest()[:24])


def _own(assignment: Assignment) -> list[Mergeable]:
    return [ref for ref in assignment.merge_order if ref.fleet == assignment.fleet]


def _fixed_by(ref: Mergeable) -> list[str]:
    return [word for evidence in ref.evidence for word in (evidence.note or "").partition(_FIXES)[2].split()]
