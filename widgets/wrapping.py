"""Where a text breaks into rows. It works on offsets, so only the rows in sight are ever styled."""

import re
from typing import NamedTuple

from rich.cells import cell_len

from widgets.terminal_text import row_spans

_LEAD = re.compile(r" {0,12}(?:[^\w\s] )?")
"""Indentation, and a bullet or a state's glyph."""


class Row(NamedTuple):
    """The text from `start` to `end`, after `indent` blank cells."""

    start: int
    end: int
    indent: int = 0

    def of(self, text: str) -> str:
        return " " * self.indent + text[self.start : self.end]


def wrap(text: str, width: int) -> list[Row]:
    """With a hanging indent, so that a list stays a list in a narrow panel."""
    rows, at = [], 0
    for line in text.split("\n"):
        if (len(line) if line.isascii() else cell_len(line)) <= width:
            rows.append(Row(at, at + len(line)))
        else:
            rows += _hang(line, width, at)
        at += len(line) + 1
    return rows


def _hang(line: str, width: int, at: int) -> list[Row]:
    found = _LEAD.match(line)
    lead = found[0] if found and 2 * cell_len(found[0]) <= width else ""
    indent, body = cell_len(lead), at + len(lead)
    (_, first), *others = row_spans(line[len(lead) :], width - indent)
    return [Row(at, body + first), *(Row(body + start, body + end, indent) for start, end in others)]
