"""A log as wrapped rows, of which only the blocks near the reader are ever in memory."""

import re
from functools import lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from engine.hosts.tmux.transcript import Transcript
from widgets.terminal_text import PLAIN, coloured, row_spans

_BLOCKS_KEPT = 16


class Place(NamedTuple):
    block: int
    row: int


class Row(NamedTuple):
    """The characters of `line` from `start` to `end`."""

    line: Strip
    start: int
    end: int

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """The matches that touch this row, as offsets in the line."""
        reach = len(pattern.pattern)
        found = pattern.finditer(self.line.text, max(0, self.start - reach), self.end + reach)
        return [each.span() for each in found if each.end() > self.start and each.start() < self.end]

    def strip(self, pattern: re.Pattern[str] | None = None, highlight: Style = PLAIN) -> Strip:
        segments, at = [], self.start
        for start, end in self.matches(pattern) if pattern else ():
            start, end = max(start, at), min(end, self.end)
            segments += [*self._part(at, start), *Segment.apply_style(self._part(start, end), post_style=highlight)]
            at = end
        return Strip([*segments, *self._part(at, self.end)])

    def _part(self, start: int, end: int) -> list[Segment]:
        segments, at = [], 0
        for text, style, _ in self.line:
            if at < end and at + len(text) > start:
                segments.append(Segment(text[max(0, start - at) : end - at], style))
            at += len(text)
        return segments


class LogRows:
    """The log as it was when this was made, wrapped to `width`."""

    def __init__(self, log: Transcript, width: int) -> None:
        self.log = log
        self.width = width
        self.size = log.size()
        self.last_block = log.last_block()
        self.of = lru_cache(_BLOCKS_KEPT)(self._read)

    def _read(self, block: int) -> list[Row]:
        rows, style = [], PLAIN
        for line in self.log.lines(block):
            strip, style = coloured(line, style)
            rows += [Row(strip, *span) for span in row_spans(strip.text, self.width)]
        return rows

    def end(self) -> Place:
        return Place(self.last_block, len(self.of(self.last_block)) - 1)

    def moved(self, place: Place, rows: int) -> Place:
        """The place `rows` further on, or back, stopping at either end."""
        block, row = min(place.block, self.last_block), place.row + rows
        while row < 0 and block > 0:
            block -= 1
            row += len(self.of(block))
        while row >= len(self.of(block)) and block < self.last_block:
            row -= len(self.of(block))
            block += 1
        return Place(block, max(0, min(row, len(self.of(block)) - 1)))

    def page(self, top: Place, height: int) -> dict[Place, Row]:
        """At most `height` rows, from `top` down."""
        places = [top]
        while len(places) < height and (following := self.moved(places[-1], 1)) != places[-1]:
            places.append(following)
        return {place: self.of(place.block)[place.row] for place in places}

    def last_page(self, height: int) -> Place:
        """The top of the page that ends with the log."""
        return self.moved(self.end(), 1 - max(height, 1))

    def hits(self, block: int, pattern: re.Pattern[str]) -> list[Place]:
        """The rows of a block on which a match starts."""
        return [
            Place(block, index)
            for index, row in enumerate(self.of(block))
            if any(start >= row.start for start, _ in row.matches(pattern))
        ]
