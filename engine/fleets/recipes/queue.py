"""Running a recipe's queue, and placing its findings in the repository."""

import os
import unicodedata
from collections.abc import Container
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from engine.environment import redact
from engine.errors import UserError
from engine.fleets.recipes.findings import Finding, Queue, grouped
from engine.fleets.recipes.formats import parse_queue
from engine.hosts.git.command import Git
from engine.hosts.git.files import tracked_files
from engine.hosts.process import Finished, argv_of, run_captured
from engine.lane.documents import Assignment
from engine.report.fingerprints import fingerprints

ROOT = "FLEET_COMMAND_ROOT"
"""For a queue and a fix: the operator's checkout, where the project's tools are installed."""
FINDINGS = "FLEET_COMMAND_FINDINGS"
"""For a fix or an agent: the path of the item's findings, as JSON Lines."""

_SHELL_FAILURES = 126
_LONGEST_TITLE = 300
_LONGEST_BODY = 4000


def read_queue(assignment: Assignment, worktree: str) -> Queue:
    """The queue as it is in `worktree`. One that crashed raises UserError; it is never taken as empty."""
    fleet = assignment.config
    if not fleet.queue:
        raise UserError(f"{fleet.name} is not a recipe: it has no `queue`.")
    done = run_captured(argv_of(fleet.queue), worktree, env={ROOT: assignment.root}, timeout=fleet.probe_timeout_s)
    if crashed(done):
        raise UserError(f"The queue {done.failure()}")
    try:
        queue = parse_queue(redact(done.stdout))
    except UserError as error:
        raise UserError(error.cause, error.remedy if done.ok else f"The queue {done.failure(4)}") from error
    if not done.ok and not queue.findings:
        hint = "" if done.stderr.strip() else "If that is how it says that it found nothing, end it with `|| true`."
        raise UserError(f"The queue printed no finding and {done.failure()}", hint)
    return replace(queue, findings=_located(queue.findings, worktree))


def crashed(done: Finished) -> bool:
    """Linters exit non-zero when they find something, so that alone is no crash."""
    traceback = done.code != 0 and "Traceback (most recent call last):" in done.stderr
    return bool(done.cut_short) or not 0 <= done.code < _SHELL_FAILURES or traceback


def _located(findings: list[Finding], worktree: str) -> list[Finding]:
    tracked = set(tracked_files(worktree))
    relative = cache(lambda path: _relative(path, worktree, tracked))
    for finding in findings:
        _tidy(finding, worktree)
        finding.path = relative(finding.path) if finding.path else None
    distinct = list({(each.place, each.column, each.rule, each.title): each for each in findings}.values())
    for path, found in grouped(distinct, lambda finding: finding.path).items():
        # Only tracked files are shown: a copied .env must not reach a gate.
        if path in tracked and path:
            _quote_sources(found, Path(worktree, path))
    for finding, fingerprint in zip(distinct, fingerprints(Git(worktree), "HEAD", distinct), strict=True):
        finding.fingerprint = fingerprint
    return distinct


def _tidy(finding: Finding, worktree: str) -> None:
    """The title becomes one line of valid text, which is the same in every worktree."""
    whole = finding.title.replace(f"{worktree}/", "").strip().encode(errors="replace").decode() or "Untitled finding"
    finding.title = whole.splitlines()[0].strip()[:_LONGEST_TITLE]
    body = finding.body or (whole if whole != finding.title else "")
    finding.body = body[:_LONGEST_BODY].encode(errors="replace").decode() or None
    if (finding.line or 0) < 1:
        finding.line = None


def _relative(path: str, worktree: str, tracked: Container[str]) -> str:
    """`./x`, `file:///…/x`, `/…/x` and percent-encoded forms all become `x`. A path outside the worktree stays."""
    if path in tracked:
        return path
    if path.startswith("file:"):
        url = urlsplit(path.replace("#", "%23").replace("?", "%3F"))
        path = unquote(url.path if url.netloc in ("", "localhost") else url.netloc + url.path)
    folder, name = os.path.split(os.path.join(worktree, path))
    inside = os.path.relpath(os.path.join(os.path.realpath(folder), name), os.path.realpath(worktree))
    if inside.split("/")[0] == "..":
        return path
    spellings = (inside, unquote(inside), unicodedata.normalize("NFC", unquote(inside)))
    return next((spelling for spelling in spellings if spelling in tracked), inside)


def _quote_sources(findings: list[Finding], file: Path) -> None:
    lines = file.read_bytes().split(b"\n") if file.is_file() else []
    for finding in findings:
        if finding.line and finding.line <= len(lines):
            finding.source = _excerpt(lines[finding.line - 1].decode("utf-8-sig", "replace"), finding.column or 0)


def _excerpt(line: str, column: int, width: int = 140) -> str:
    start = max(0, column - width // 2) if len(line) > width else 0
    return ("…" if start else "") + line[start : start + width].strip() + ("…" if line[start + width :].strip() else "")
