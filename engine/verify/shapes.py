"""Which kind of thing a piece of evidence names."""

import re
from enum import StrEnum

from engine.lane.documents import Evidence


class Kind(StrEnum):
    BRANCH = "branch"
    COMMIT = "commit"
    FILE = "file"
    PR = "pr"
    ISSUE = "issue"
    CI = "ci"


COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}")

_SHAPES = {
    Kind.PR: re.compile(r"https?://\S+/pull/\d+\S*"),
    Kind.ISSUE: re.compile(r"https?://\S+/issues/\d+\S*|([\w.-]+/[\w.-]+)?#\d+"),
    Kind.CI: re.compile(r"https?://\S+/actions/runs/\d+\S*"),
    Kind.COMMIT: re.compile(r"(?=.*[a-f])(?=.*\d)[0-9a-f]{7,40}|[0-9a-f]{40}"),
    Kind.BRANCH: re.compile(r"refs/(heads|remotes)/\S+"),
    Kind.FILE: re.compile(
        r"(?![\w-]+\.[\w.-]+/)"  # a link without its scheme
        r"([^\s:]*/[^\s:]*\.[A-Za-z]\w*((:|#L)\S+)?|[^\s:]+\.[A-Za-z]\w*(:|#L)\d+\S*)"
    ),
}
_PLACE = re.compile(r"(?P<path>.+?)(?:::.+|(?::|#L)(?P<line>\d{1,18})(?::\d+|-L?\d+)?)?", re.DOTALL)
_PULL = re.compile(r"(?:#|https?://\S+/pull/)?(\d{1,18})/?")


def kind_of(evidence: Evidence) -> Kind | None:
    """Its own kind if we know that one, else the kind that its ref looks like. None for free text."""
    try:
        return Kind(evidence.kind.strip().lower())
    except ValueError:
        return next((kind for kind in _SHAPES if looks_like(kind, evidence.ref.strip())), None)


def looks_like(kind: Kind, ref: str) -> bool:
    return bool(_SHAPES[kind].fullmatch(ref))


def place_of(ref: str) -> tuple[str, int]:
    """The path and the line (0 if none) of `path`, `path:12`, `path:12:3`, `path:12-20`, `path#L12` or `path::test`."""
    place = _PLACE.fullmatch(ref)
    return (place["path"], int(place["line"] or 0)) if place else (ref, 0)


def pull_number(ref: str) -> int | None:
    found = _PULL.fullmatch(ref.strip())
    return int(found[1]) if found else None
