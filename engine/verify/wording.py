"""Keeping a check's detail to a line, however much a lane has written."""

from collections.abc import Sequence

from engine.text import count, one_line, some_of

_LONGEST = 120


def storable(text: str) -> str:
    """git's names and messages may hold bytes that are not UTF-8, which JSON cannot."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def quoted(text: str) -> str:
    return f"'{one_line(text[:_LONGEST])}{'…' if len(text) > _LONGEST else ''}'"


def first_of(sentences: Sequence[str]) -> str:
    return sentences[0] + (f" ({len(sentences) - 1} more like it.)" if len(sentences) > 1 else "")


def commits_named(commits: Sequence[str]) -> str:
    return f"{count(len(commits), 'commit')} ({some_of([commit[:10] for commit in commits])})"
