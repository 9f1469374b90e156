"""A gate's options and items to choose from, and the field for free text."""

from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import TextArea

from engine.conduct.view import GateItem, GateView
from engine.text import visible
from widgets import look
from widgets.gate_draft import Draft
from widgets.key_order import in_order
from widgets.table import Column, Table

OPTION_KEYS = "123456789"
_WIDEST_ID = 24
_SHORT_COMMIT = 7


class Option(NamedTuple):
    key: str
    words: str


class Choices(Table[Option | GateItem]):
    """The options, then the items. It changes the draft that it is given."""

    BINDINGS = in_order(Table.BINDINGS)

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__([Column("", most=1000)], self._row, id)
        self._draft = Draft()
        self._id_width = 0

    def offer(self, gate: GateView, draft: Draft) -> None:
        self._draft = draft
        labelled = [look.line(item.id, width=_WIDEST_ID) for item in gate.items if _needs_its_id(item)]
        self._id_width = max((each.cell_length for each in labelled), default=0)
        options = [Option(OPTION_KEYS[number : number + 1], words) for number, words in enumerate(gate.options)]
        self.show([*options, *gate.items])
        self.go_to(0)
        self.display = bool(self.items)

    def toggle(self) -> None:
        """Choose or tick the row under the cursor, or undo that."""
        if isinstance(row := self.current, Option):
            self._draft.choose(row.words)
        elif row:
            self._draft.items ^= {row.id}
        self.post_message(self.Changed())

    @property
    def cut_short(self) -> bool:
        """Whether the row under the cursor holds more than it can show."""
        row = self.current
        return row is not None and "…" in look.fit(self._row(row)[0], self.scrollable_content_region.width - 1).plain

    def on_click(self, event: events.Click) -> None:
        event.prevent_default()
        offset = event.get_content_offset(self)
        if offset and (row := self.scroll_offset.y + offset.y) < len(self.items):
            self.go_to(row)
            self.toggle()

    def _row(self, row: Option | GateItem) -> Sequence[Content]:
        if isinstance(row, Option):
            chosen = row.words == self._draft.option
            box = ("(●) ", f"bold {look.GOOD}") if chosen else ("( ) ", look.MUTED)
            key = (f"{row.key} " if row.key else "  ", look.KEY)
            return [Content.assemble(box, key, look.line(row.words, "bold" if chosen else ""))]
        box = ("[✓] ", f"bold {look.GOOD}") if row.id in self._draft.items else ("[ ] ", look.MUTED)
        short = (row.commit or "")[:_SHORT_COMMIT]
        commit = (f"{short} ", look.ACTIVE) if short not in row.label else ""
        if not _needs_its_id(row):
            return [Content.assemble(box, commit, look.line(row.label or row.id))]
        name = look.fit(look.line(row.id, look.MUTED), self._id_width, pad=True)
        return [Content.assemble(box, commit, name, "  ", look.line(row.label))]


def in_full(row: Option | GateItem) -> str:
    if isinstance(row, Option):
        return row.words
    return "\n".join(
        filter(None, (row.id * _needs_its_id(row), row.label or row.id, row.commit and f"at {row.commit}"))
    )


def _needs_its_id(item: GateItem) -> bool:
    """Whether its id says something that its label does not begin with."""
    return bool(item.label) and not f"{item.label} ".startswith(f"{item.id} ")


class FreeText(TextArea):
    """Enter sends the answer, and so waits its turn behind the characters typed before it."""

    BINDINGS = [
        Binding("enter", "screen.send", "send"),
        Binding("escape", "screen.focus_choices", "done typing", tooltip="Leave the text; it is kept"),
        Binding("ctrl+j,shift+enter", "new_line", "new line", tooltip="Start a new line of the text"),
    ]

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False, placeholder="t adds your own words")
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key in ("left", "right", "enter", "escape") or super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            event.prevent_default()

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_paste(self, event: events.Paste) -> None:
        event.text = visible(event.text.replace("\r\n", "\n").replace("\r", "\n"))
