"""Keeping a check's detail to a line, however much a lane has written."""

from collections.abc import Sequence

from engine.text import count, one_line

_LONGEST = 120
_NAMED = 3


def quoted(text: str) -> str:
    return f"'{one_line(text[:_LONGEST])}{'…' if len(text) > _LONGEST else ''}'"


def some_of(names: Sequence[str]) -> str:
    """`a, b, c and 2 more`."""
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def first_of(sentences: Sequence[str]) -> str:
    return sentences[0] + (f" ({len(sentences) - 1} more like it.)" if len(sentences) > 1 else "")


def commits_named(commits: Sequence[str]) -> str:
    return f"{count(len(commits), 'commit')} ({some_of([commit[:10] for commit in commits])})"
