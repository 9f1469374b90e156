"""What a queue reports."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from engine.lane.documents import Filing

Identity = tuple[str, int | None]
Key = TypeVar("Key", bound=Hashable)
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(slots=True)
class Finding:
    title: str
    path: str | None = None
    line: int | None = None
    column: int | None = None
    rule: str | None = None
    body: str | None = None
    fixable: bool = True
    """False to have it filed, not handed to the fix."""
    confirm: bool = False
    """True to have it ticked by itself in the gate."""
    source: str = ""
    """The line that it points at."""
    fingerprint: str = ""
    """Survives moved lines. Two findings of one kind on one line share it."""

    @property
    def place(self) -> str:
        """`path:line`, as far as known."""
        return f"{self.path}:{self.line}" if self.path and self.line else self.path or ""

    @property
    def kind(self) -> tuple[str | None, str | None, str]:
        """What stays the same when its own line is edited, or a line that its title cites moves."""
        return self.path, self.rule, self.title.translate(_WITHOUT_DIGITS)

    @property
    def identity(self) -> Identity:
        """Tells it from every other finding of its queue."""
        return self.fingerprint, self.column

    def describe(self) -> str:
        return "  ".join(filter(None, (self.place, self.rule, self.title)))

    def not_fixed(self) -> "Finding":
        """As it is filed once a fix has tried it. The title differs, so merely filing it never keeps a fix from it."""
        return replace(self, title=f"{self.title} (not fixed)")

    def filing(self, remark: str = "") -> Filing:
        body = "\n\n".join(filter(None, (self.body, remark))) or None
        return Filing(title=self.title, path=self.path, line=self.line, rule=self.rule, body=body)


@dataclass(frozen=True)
class Queue:
    findings: list[Finding]
    note: str = ""
    """Why it is empty, if it says."""


def grouped(findings: Iterable[Finding], key: Callable[[Finding], Key]) -> dict[Key, list[Finding]]:
    """`findings` by `key`, in order of first appearance."""
    groups = defaultdict(list)
    for finding in findings:
        groups[key(finding)].append(finding)
    return dict(groups)


def files_of(findings: Iterable[Finding]) -> list[str]:
    return sorted({finding.path for finding in findings if finding.path})
