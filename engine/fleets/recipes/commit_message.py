"""The message of an item's commit, which is also its pull request's title and text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engine.fleets.recipes.findings import Finding
from engine.fleets.recipes.grouping import area
from engine.text import one_line

_CONVENTIONAL = re.compile(r"(build|chore|ci|docs|feat|fix|perf|refactor|style|test)(\(.+\))?!?: ")
_FINDINGS_NAMED = 30
_LONGEST_SUBJECT = 72
_LONGEST_LINE = 100


class Message(NamedTuple):
    subject: str
    body: str


def commit_message(fleet: str, findings: list[Finding], recent_subjects: Sequence[str]) -> Message:
    """It is a Conventional Commit where most of the project's are, as a hook may insist on that."""
    conventional = 2 * sum(bool(_CONVENTIONAL.match(subject)) for subject in recent_subjects) > len(recent_subjects)
    subject = one_line(f"{'chore: fix' if conventional else 'Fix'} {fleet} findings")
    placed = f"{subject} in {one_line(area(findings))}"
    lines = [one_line(f"- {finding.describe()}")[:_LONGEST_LINE] for finding in findings[:_FINDINGS_NAMED]]
    lines += [f"- and {len(rest)} more"] if (rest := findings[_FINDINGS_NAMED:]) else []
    return Message(placed if area(findings) and len(placed) <= _LONGEST_SUBJECT else subject, "\n".join(lines))
