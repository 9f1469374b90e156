"""The `todos` fleet: TODO and FIXME comments, the most pressing first."""

import re
from collections.abc import Iterator

from engine.fleets.recipes.findings import Finding, Queue
from engine.fleets.starters.prose import is_document
from engine.fleets.starters.sources import is_test, own_files, read_text
from engine.hosts.git.files import recent_changes

_WORD = r"[ \t]*(?:NOTE:?[ \t]*)?@?(?P<word>TODO|FIXME)\b(?![./]\w)(?P<text>[^\n]*)"
_IN_CODE = re.compile(r"(?:(?<!\S)(?:#+:?|//+|/\*+|<!--|\{#|--|;+|%+)|^[ \t]*\*)" + _WORD, re.MULTILINE)
_IN_DOCUMENT = re.compile(r"(?:<!--|^[ \t]*\.\. )" + _WORD, re.MULTILINE)
"""In a document `#` starts a heading and `*` a list."""
_COMMENT_END = re.compile(r"\s*(?:\*/|-->|#\}).*")
_CLOSED_STRINGS = re.compile(r"\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'|`[^`]*`")
_LONGEST_LINE = 400


def queue() -> Queue:
    """FIXME comes before TODO, the product before its tests, and files that change often before those that do not."""
    found = [finding for path in own_files(bool) for finding in _comments(path)]
    changes = recent_changes(".") if found else {}
    found.sort(key=lambda each: (each.rule != "FIXME", is_test(each.path or ""), -changes.get(each.path or "", 0)))
    return Queue(found, "" if found else "no TODO or FIXME comments")


def _comments(path: str) -> Iterator[Finding]:
    text = read_text(path)
    if "TODO" not in text and "FIXME" not in text:
        return
    pattern = _IN_DOCUMENT if is_document(path) else _IN_CODE
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) < _LONGEST_LINE and (found := pattern.search(line)) and not _in_string(line[: found.start()]):
            words = _COMMENT_END.sub("", found["text"]).strip().lstrip(":- ")
            yield Finding(words or "(no text)", path, number, rule=found["word"])


def _in_string(before: str) -> bool:
    code = _CLOSED_STRINGS.sub("", before)
    return any(quote in code for quote in "\"'`")
