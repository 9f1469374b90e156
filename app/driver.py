"""Keeps rows aligned in terminals that give an emoji another width than Unicode does.

To tmux 3.3 and xterm, `❤️` is one cell and not two, so the rest of its row would slip and leave stale cells behind.
"""

import re

from rich.cells import split_graphemes
from textual.drivers.linux_driver import LinuxDriver

_DISPUTED = re.compile("[\ufe0f\u200d\U0001f3fb-\U0001f3ff]")
"""What makes one emoji of several characters: the variation selector, the joiner and the skin tones."""
_SEQUENCE = re.compile(r"(\x1b\[[0-?]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\))")
_MOVE = re.compile(r"\x1b\[\d+;(\d+)H")


class AligningDriver(LinuxDriver):
    def write(self, data: str) -> None:
        super().write(aligned(data) if _DISPUTED.search(data) else data)


def aligned(frame: str) -> str:
    """`frame` with each such emoji drawn on cleared cells, and the cursor then put where the next character belongs."""
    pieces, column = [], 1
    for piece in _SEQUENCE.split(frame):
        if piece.startswith("\x1b"):
            column = int(move[1]) if (move := _MOVE.match(piece)) else column
            pieces.append(piece)
            continue
        for start, end, cells in split_graphemes(piece)[0]:
            drawn = piece[start:end]
            if _DISPUTED.search(drawn):
                drawn = f"{' ' * cells}\x1b[{column}G{drawn}\x1b[{column + cells}G"
            pieces.append(drawn)
            column += cells
    return "".join(pieces)
