"""Grouping findings into few reviewable pieces: a small chore is one, a large one is split by folder."""

import os
from collections.abc import Iterator

from engine.fleets.recipes.findings import Finding, files_of, grouped

MOST_FILES = 25
MOST_FINDINGS = 200


def is_small(findings: list[Finding]) -> bool:
    return len(findings) <= MOST_FINDINGS and len(files_of(findings)) <= MOST_FILES


def by_folder(findings: list[Finding], depth: int = 0) -> Iterator[list[Finding]]:
    """Small pieces. A file is never split, so two pieces' branches do not conflict; small neighbours share a piece."""
    if is_small(findings) or len({finding.path for finding in findings}) == 1:
        yield from filter(None, [findings])
        return
    children = grouped(findings, lambda finding: tuple((finding.path or "").split("/")[depth : depth + 1]))
    piece: list[Finding] = []
    for _, child in sorted(children.items()):
        if not is_small(child):
            yield from by_folder(child, depth + 1)
        elif is_small(piece + child):
            piece += child
        else:
            yield piece
            piece = child
    yield from filter(None, [piece])


def by_rule(findings: list[Finding]) -> Iterator[list[Finding]]:
    """Pieces to file. People accept or reject a rule as a whole, and the rarest are the likeliest to matter."""
    for same in sorted(grouped(findings, lambda finding: finding.rule).values(), key=len):
        yield from by_folder(same)


def area(findings: list[Finding]) -> str:
    """Where they are: a file, a folder, or the top-level names. Empty if they have no path."""
    files = files_of(findings)
    if len(files) < 2:
        return "".join(files)
    if common := os.path.commonpath([file.lstrip("/") for file in files]):
        return f"{common}/"
    tops = list(dict.fromkeys(file.split("/")[0] + "/" * ("/" in file) for file in files))
    return ", ".join(tops[:3]) + (f" and {len(tops) - 3} more" if len(tops) > 3 else "")
