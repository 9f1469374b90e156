"""A finding's identity from one day to the next."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice
from typing import Protocol

from engine.hosts.git.command import Git
from engine.hosts.git.objects import object_ids, read_blobs
from engine.report.wording import without_line_numbers

_DIGITS = 12
_FILES_AT_ONCE = 2000
_DEFINITION = re.compile(rb"(?:\w+ ){0,3}?(?:def|class|fn|func|function) +(?:\([^)]*\) *)?(\w+)")

Anchor = tuple[bytes, bytes, int]
"""The definition that holds a line, the line's text, and how many lines just like it come before it there."""


class Finding(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def path(self) -> str | None: ...
    @property
    def line(self) -> int | None: ...
    @property
    def rule(self) -> str | None: ...


def fingerprints(git: Git, commit: str, findings: Sequence[Finding]) -> list[str]:
    """An id for each finding, from its path, rule and title and what its line says in `commit`.

    It survives moved and re-indented lines, and does not depend on the other findings. A line that `commit` lacks
    is known only by its number.
    """
    anchors = _anchors(git, commit, findings)
    steady = cache(lambda title: without_line_numbers(title).casefold())
    identities = (
        (found.path, found.rule, steady(found.title), anchors.get((found.path, found.line), found.line or None))
        for found in findings
    )
    return [hashlib.sha256(ascii(identity).encode()).hexdigest()[:_DIGITS] for identity in identities]


def _anchors(git: Git, commit: str, findings: Sequence[Finding]) -> dict[tuple[str | None, int | None], Anchor]:
    wanted: dict[str, set[int]] = defaultdict(set)
    for found in findings:
        if found.path and found.line:
            wanted[found.path].add(found.line)
    ids = object_ids(git, [f"{commit}:{path}" for path in wanted if not path.startswith(("../", "./"))])
    files = ((name.partition(":")[2], blob) for name, blob in ids.items())
    anchors: dict[tuple[str | None, int | None], Anchor] = {}
    while batch := dict(islice(files, _FILES_AT_ONCE)):
        blobs = read_blobs(git, batch.values())
        for path, blob in batch.items():
            anchors |= {(path, line): anchor for line, anchor in _in_file(blobs.get(blob, b""), wanted[path]).items()}
    return anchors


def _in_file(content: bytes, wanted: Collection[int]) -> dict[int, Anchor]:
    anchors = {}
    definitions = [(-1, b"")]
    repeats: Counter[tuple[bytes, bytes]] = Counter()
    lines = content.split(b"\n")[: max(wanted)]
    texts = {lines[number - 1].strip() for number in wanted if 0 < number <= len(lines)}
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if text[:1].isalpha():  # a comment or a closing bracket ends no definition
            indent = len(line) - len(line.lstrip())
            while definitions[-1][0] >= indent:
                definitions.pop()
            if defined := _DEFINITION.match(text):
                definitions.append((indent, defined[1]))
        if text in texts:
            key = (definitions[-1][1], text)
            if number in wanted:
                anchors[number] = (*key, repeats[key])
            repeats[key] += 1
    return anchors
