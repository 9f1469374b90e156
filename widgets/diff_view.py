"""A unified diff, drawn a line at a time."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len
from textual.binding import Binding
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from engine.text import visible
from widgets import look

_HUNK = re.compile(r"@@+ -(\d+)\S* .*?\+(\d+)")
_FILE = re.compile(r'diff --\S+ (?:"?a/.* "?b/)?(.*?)"?$')
_UNSAID = ("index ", "--- ", "+++ ")
_NUMBER_WIDTH = 5
_STYLES = {
    "+": f"{look.GOOD} on $success 10%",
    "-": f"{look.BAD} on $error 10%",
    "@": "$text-secondary",
    "file": "bold on $panel",
    "note": look.MUTED,
    " ": "",
}


class DiffLine(NamedTuple):
    kind: str
    number: int | None
    text: str


@dataclass
class ChangedFile:
    path: str
    at: int
    """Its first line in the diff."""
    added: int = 0
    removed: int = 0


@dataclass
class Diff:
    lines: list[DiffLine] = field(default_factory=list)
    files: list[ChangedFile] = field(default_factory=list)
    width: int = 0


def parse_diff(patch: str) -> Diff:
    """Number the lines and find the files. Any text between patches is kept as a note."""
    diff = Diff()
    old = new = 0
    in_hunk = False
    for line in visible(patch).removesuffix("\n").split("\n") if patch else ():
        kind, number = line[:1], None
        if named := _FILE.match(line):
            diff.files.append(ChangedFile(named[1], len(diff.lines)))
            kind, line, in_hunk = "file", named[1], False
        elif diff.files and (hunk := _HUNK.match(line)):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
        elif in_hunk and kind in ("+", "-", " "):
            number = old if kind == "-" else new
            old, new = old + (kind != "+"), new + (kind != "-")
            diff.files[-1].added += kind == "+"
            diff.files[-1].removed += kind == "-"
        elif diff.files and line.startswith(_UNSAID):
            continue
        else:
            kind = "note"
        diff.lines.append(DiffLine(kind, number, line.expandtabs(4)))
    diff.width = max((cell_len(line.text) for line in diff.lines), default=0)
    return diff


class DiffView(ScrollView, can_focus=True):
    """Scrolls both ways, so that no line is cut."""

    BINDINGS = [
        Binding("j", "scroll_down", show=False),
        Binding("k", "scroll_up", show=False),
        Binding("space", "page_down", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self._lines = [DiffLine("note", None, "Reading the diff…")]

    def show(self, diff: Diff) -> None:
        self._lines = diff.lines or [DiffLine("note", None, "No changes.")]
        self.virtual_size = Size(diff.width + _NUMBER_WIDTH + 1, len(self._lines))
        self.scroll_home(animate=False)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width = self.scrollable_content_region.width
        if top + y >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        kind, number, words = self._lines[top + y]
        margin = look.strip(self, Content.styled(f"{number or '':>{_NUMBER_WIDTH}}", look.FAINT), _NUMBER_WIDTH + 1)
        end = left + width - margin.cell_length
        content = Content(words).truncate(end, pad=True).stylize(_STYLES[kind])
        return Strip.join([margin, look.strip(self, content, end).crop(left, end)])
