"""How states look, and how outside text gets on screen.

Textual parses a plain `str` as markup, so text that we did not write goes through `text` or `line`. This module loads
before the first frame, so it knows states by their names and imports none of the engine's models.
"""

import time
from typing import TYPE_CHECKING, NamedTuple

from textual.content import Content
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from engine.text import duration, one_line, visible

if TYPE_CHECKING:
    from engine.conduct.view import LaneView

GOOD = "$text-success"
BAD = "$text-error"
WARN = "$text-warning"
ACTIVE = "$text-primary"
KEY = "bold $text-primary"
MUTED = "$foreground 65%"
FAINT = "$foreground 40%"
MOVED = "bold $text-warning"

_LONGEST_LINE = 1000


class Mark(NamedTuple):
    """A state's glyph, word and colour. The glyph or the word alone tells the state."""

    glyph: str
    word: str
    style: str

    @property
    def icon(self) -> Content:
        return Content.styled(self.glyph, self.style)

    @property
    def label(self) -> Content:
        return Content.styled(f"{self.glyph} {self.word}", self.style)


NEEDS_YOU = Mark("!", "needs you", f"bold {WARN}")

_MARKS = {
    name: Mark(glyph, name.replace("-", " "), style)
    for glyph, style, names in (
        ("○", MUTED, "pending"),
        ("◌", ACTIVE, "starting"),
        ("◆", WARN, "at-gate"),
        ("◔", MUTED, "waiting"),
        ("●", ACTIVE, "working"),
        ("‖", WARN, "parked"),
        ("×", WARN, "blocked"),
        ("■", MUTED, "finished"),
        ("✓", GOOD, "verified passed done complete"),
        ("✗", BAD, "dead rejected failed violation"),
        ("?", WARN, "unverifiable unchecked"),
        ("◐", WARN, "partial"),
        ("≈", MUTED, "assumed"),
        ("·", GOOD, "quiet"),
        ("–", MUTED, "unscheduled not-applicable"),
    )
    for name in names.split()
}


def mark(state: str) -> Mark:
    """The look of a lane's state or verdict, a check's result, a record's status or a run's outcome."""
    return _MARKS[state]


def lane_mark(lane: "LaneView") -> Mark:
    """Its verdict once it has ended, else that it needs the operator, else its state."""
    if lane.verdict and lane.state in ("finished", "dead"):
        return mark(lane.verdict)
    return NEEDS_YOU if lane.needs_you and lane.state not in ("at-gate", "parked") else mark(lane.state)


def text(outside: str, style: str = "") -> Content:
    """Any text, whole and as written."""
    return Content.styled(visible(outside).expandtabs(4), style)


def line(outside: str, style: str = "", width: int = _LONGEST_LINE) -> Content:
    """Any text as one line of at most `width` cells, for a cell, a title or an option."""
    return fit(Content.styled(one_line(outside[: 2 * _LONGEST_LINE]), style), width)


def gist(outside: str, style: str = "") -> Content:
    """A message of several lines run together, for a cell that opens to the whole."""
    return line(" ".join(outside[: 2 * _LONGEST_LINE].split()), style)


def fit(content: Content, width: int, *, pad: bool = False) -> Content:
    """`content` cut to `width` cells with an ellipsis, and padded to it if asked."""
    return content.truncate(width, ellipsis=True, pad=pad) if width > 0 else Content()


def dotted(*parts: Content | str) -> Content:
    """The parts that are not empty, with a dot between. A `str` here is not markup."""
    return Content.styled(" · ", FAINT).join(line(part) if isinstance(part, str) else part for part in parts if part)


def strip(widget: Widget, content: Content, width: int) -> Strip:
    """One line for a widget's `render_line`, in its theme's colours, exactly `width` cells wide."""
    fitted = fit(content, width, pad=True)
    strips = Visual.to_strips(widget, fitted, width, 1, widget.visual_style, apply_selection=False, pad=True)
    return strips[0] if strips else Strip.blank(width, widget.rich_style)


def now() -> float:
    """The console's one clock."""
    return time.time()


def running_time(seconds: float) -> str:
    """In steps of 5 s, then of a minute: each change is a repaint, and an idle console should cost nothing."""
    step = 5 if seconds < 60 else 60
    return duration(seconds // step * step)


def clock(at: float, *, date: bool = False) -> str:
    """A Unix time in the operator's zone."""
    return time.strftime("%Y-%m-%d %H:%M" if date else "%H:%M:%S", time.localtime(at))
