"""Coloured terminal text as strips. Only colour is obeyed; any other control character is shown."""

import re
from functools import lru_cache, reduce

from rich.ansi import AnsiDecoder
from rich.cells import chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from engine.hosts.tmux.transcript import COLOUR
from engine.text import visible

PLAIN = Style.null()

_RESET = "\x1b[0m"
_LINK = re.compile(r"\x1b\]8;[^\x1b]*\x1b\\")
_LINE_DRAWING = re.compile(r"(\x1b\[[0-9;:]*m)|([\x0e\x0f])|([^\x1b\x0e\x0f]+)")
_ALTERNATE_CHARACTERS = str.maketrans("`afgjklmnqtuvwxyz{|}~", "◆▒°±┘┐┌└┼─├┤┴┬│≤≥π≠£·")
_UNDERLINE_COLOUR = "\x1b[58"
_TAB_STOP = 8
_CHARACTERS_PER_CELL = 3
"""Combining marks and joiners take no cell of their own."""


@lru_cache(maxsize=2048)
def _after(style: Style, sequence: str) -> Style:
    if sequence.startswith(_UNDERLINE_COLOUR):  # Rich would read its numbers as other attributes
        return style
    decoder = AnsiDecoder()
    decoder.style = style
    decoder.decode_line(sequence)
    # The default colours are the pane's own, so they are left unset.
    colours = (each if each and not each.is_default else None for each in (decoder.style.color, decoder.style.bgcolor))
    return decoder.style.without_color + Style.from_color(*colours)


def style_after(text: str) -> Style:
    """The style in force at the end of `text`."""
    return reduce(_after, COLOUR.findall(text[max(text.rfind(_RESET), 0) :]), PLAIN)


def coloured(line: str, style: Style = PLAIN, base: Style = PLAIN) -> tuple[Strip, Style]:
    """`line` over `base`, starting in `style`, and the style that it leaves for the next line."""
    segments: list[Segment] = []
    for index, part in enumerate(COLOUR.split(line)):
        if index % 2:
            style = _after(style, part)
        elif part.isprintable():
            segments += [Segment(part, base + style)] if part else []
        else:
            column = Segment.get_line_length(segments) % _TAB_STOP
            segments.append(Segment((" " * column + visible(part)).expandtabs(_TAB_STOP)[column:], base + style))
    return Strip(segments), style


def captured_rows(lines: tuple[str, ...]) -> list[str]:
    """A tmux capture's rows, less its hyperlinks, and with the line-drawing character set translated."""
    text = _LINK.sub("", "\n".join(lines))
    if "\x0e" not in text:
        return text.split("\n")
    drawing, parts = False, []
    for colour, shift, characters in _LINE_DRAWING.findall(text):
        drawing = shift == "\x0e" if shift else drawing
        parts.append(colour or (characters.translate(_ALTERNATE_CHARACTERS) if drawing else characters))
    return "".join(parts).split("\n")


def row_spans(line: str, width: int) -> list[tuple[int, int]]:
    """Where each row of `line` starts and ends when wrapped to `width` cells, between words where a word fits a row."""
    spans, start, width = [], 0, max(width, 2)
    while start < len(line):
        fitting = chop_cells(line[start : start + _CHARACTERS_PER_CELL * width], width)[0]
        after_space = fitting.rfind(" ") + 1
        word_ends = line.find(" ", start + after_space, start + after_space + width + 1) >= 0
        word_fits = word_ends or len(line) - start - after_space <= width
        whole = start + len(fitting) == len(line) or not after_space or not word_fits
        spans.append((start, start := start + (len(fitting) if whole else after_space)))
    return spans or [(0, 0)]
