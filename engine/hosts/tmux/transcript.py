"""Reading a pane's log, which holds raw terminal output of any size, a block at a time and with no index."""

import os
import re
import threading
from itertools import takewhile

BLOCK = 1 << 14
COLOUR = re.compile(r"(\x1b\[[0-9;:]*m)")

_HINT_LENGTH = 16
_STRINGS = r"\][^\x07\x1b\n]*\x07?|[P^_Xk][^\x1b\n]*(?=\x1b\\)"
_SEQUENCE = rf"\x1b(?:\[[0-?]*[ -/]*[@-~]|{_STRINGS}|[ -/]*[0-~])|[\x07\x0e\x0f]"
_NOT_COLOUR = re.compile(rf"(?!\x1b\[[0-9;:]*m)(?:{_SEQUENCE})")
# Full-screen programs move the cursor where others print spaces and newlines; dropping that would glue words together.
_CURSOR_ACROSS = re.compile(r"\x1b\[(\d{0,3})([CG])")
_CURSOR_TO_ROW = re.compile(r"\x1b\[[\d;]*[BEHdf]")
_RETURNS = re.compile(r"\r[\r\n]*?\n|\r+")
_SAFE_CUT = re.compile(rb"\x1b|(?<= )")
_CHARACTER_START = re.compile(rb"[^\x80-\xbf]")


def readable(raw: bytes) -> str:
    """Terminal output as lines, with colour the only escape sequence left. A redrawn line appears once per drawing."""
    text = _CURSOR_ACROSS.sub(_as_spaces, raw.decode(errors="replace"))
    text = _NOT_COLOUR.sub("", _CURSOR_TO_ROW.sub("\r", text)).replace("\r\n", "\n")
    return _RETURNS.sub("\n", text.replace("\n\r", "\n"))


def uncoloured(text: str) -> str:
    return COLOUR.sub("", text)


def _as_spaces(move: re.Match[str]) -> str:
    cells = int(move[1] or 1)
    if move[2] == "C":
        return " " * cells
    return " " if cells > 1 else "\r"


def search_pattern(query: str) -> re.Pattern[str]:
    """Matches `query` as written; in any letter case unless it holds a capital."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


class Transcript:
    """A log that may be missing or growing. Blocks end at line ends, unless a line is longer than a block."""

    def __init__(self, path: str) -> None:
        self.path = path

    def size(self) -> int:
        try:
            return os.path.getsize(self.path)
        except OSError:
            return 0

    def last_block(self) -> int:
        return max(0, self.size() // BLOCK - 1)

    def lines(self, block: int) -> list[str]:
        """The `readable` lines of a block: at least one."""
        return readable(self._raw(block)).removesuffix("\n").split("\n")

    def find(self, query: str, blocks: range, cancel: threading.Event) -> int | None:
        """The first of `blocks` whose text holds `query`."""
        fold = str.lower if search_pattern(query).flags & re.IGNORECASE else str
        # Most blocks are ruled out as they are, which is many times quicker than making them readable.
        hint = re.compile(f"(?i:{_SEQUENCE})*".join(map(re.escape, max(query.split(" "), key=len)[:_HINT_LENGTH])))
        for block in takewhile(lambda _: not cancel.is_set(), blocks):
            raw = self._raw(block)
            if hint.search(fold(raw.decode(errors="replace"))) and query in fold(uncoloured(readable(raw))):
                return block
        return None

    def _raw(self, block: int) -> bytes:
        try:
            with open(self.path, "rb") as log:
                log.seek(block * BLOCK)
                data = log.read(2 * BLOCK)
        except OSError:
            return b""
        # The last block takes the remainder, so a cut is only ever made in a block that is wholly written.
        end = BLOCK + _cut(data[BLOCK:]) if len(data) == 2 * BLOCK else len(data)
        return data[_cut(data[:BLOCK]) if block else 0 : end]


def _cut(data: bytes) -> int:
    """Where the block that nominally starts with `data` really starts."""
    if after_line := data.find(b"\n") + 1:
        return after_line
    found = _SAFE_CUT.search(data) or _CHARACTER_START.search(data)
    return found.start() if found else 0
