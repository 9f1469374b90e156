"""One gate: its words and allocation, and the operator's answer to it."""

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content
from textual.widgets import Static, TextArea

from engine.conduct.view import GateKind, GateView
from engine.text import count
from widgets import look
from widgets.gate_choices import Choices, FreeText, in_full
from widgets.gate_draft import Draft
from widgets.gate_text import GateText
from widgets.lane_list import fleet_name
from widgets.log_view import LogView

_LONGEST_NAME = 24
_LONGEST_ROW = 1000
_AROUND_CHOICES = 3
"""The answer's border, and a blank line above its free text."""


class GateCard(Container):
    def __init__(self) -> None:
        super().__init__()
        self.gate: GateView | None = None
        self.draft = Draft()
        self.words = GateText()
        self.choices = Choices()
        self.free_text = FreeText()
        self._row_in_full = Static(id="row-in-full")
        self._answer = Vertical(self.choices, self._row_in_full, self.free_text, id="answer", classes="panel")
        self._log = LogView("")
        self._log.border_title, self._log.can_focus = "What the lane has printed", False

    def compose(self) -> ComposeResult:
        yield Vertical(self.words, self._log, id="question")
        yield self._answer

    def show(self, gate: GateView, draft: Draft, log: str) -> None:
        """Showing the same gate again keeps the operator's place in it."""
        another = not self.gate or self.gate.id != gate.id
        self.gate, self.draft = gate, draft
        self.words.border_title = _title(gate, draft)
        if another:
            self.words.show(gate.text)
            self._log.read(log)
            self.choices.offer(gate, draft)
            self.free_text.load_text(draft.text)
            self._answer.border_title = _how_to_answer(gate)
            self._share_height()
        self.show_draft()

    def _share_height(self) -> None:
        """Stacked, the words take what a short list of choices leaves, and never less than the stylesheet's share."""
        spare = self.size.height - len(self.choices.items) - _AROUND_CHOICES - self.free_text.document.line_count
        roomy = not self.screen.has_class("-wide") and 2 * spare > self.screen.size.height
        self.words.styles.max_height = spare if roomy else None

    def show_draft(self) -> None:
        if self.gate:
            self._answer.border_subtitle = _what_enter_sends(self.gate, self.draft)
            self.choices.refresh()

    def on_table_highlighted(self) -> None:
        row = self.choices.current if self.choices.cut_short else None
        self._row_in_full.update(look.text(in_full(row)[:_LONGEST_ROW]) if row else "")

    def on_resize(self) -> None:
        self._share_height()
        self.call_after_refresh(self.on_table_highlighted)

    def on_choices_changed(self) -> None:
        self.show_draft()

    def on_text_area_changed(self, _: TextArea.Changed) -> None:
        self.draft.text = self.free_text.text
        self._share_height()
        self.show_draft()


def _title(gate: GateView, draft: Draft) -> Content:
    facts = look.dotted(
        f"{'fork' if gate.kind is GateKind.FORK else 'gate'} {gate.id}",
        f"wave {gate.wave}",
        f"allocation {count(gate.concurrency, 'slot')}",
        look.mark("parked").label if gate.parked or draft.parked else "",
    )
    return look.dotted(fleet_name(gate.fleet, look.KEY, _LONGEST_NAME), facts.stylize_before("not bold"))


def _how_to_answer(gate: GateView) -> Content:
    numbers = "1" if len(gate.options) == 1 else f"1-{min(len(gate.options), 9)}"
    keys = [(numbers, "choose")] * bool(gate.options) + [("space", "tick"), ("a", "all")] * bool(gate.items)
    hints = (Content.assemble((key, look.KEY), (f" {does}", "not bold")) for key, does in [*keys, ("t", "text")])
    return look.dotted("Your answer", *hints)


def _what_enter_sends(gate: GateView, draft: Draft) -> Content:
    if not draft.begun:
        return look.dotted("nothing chosen", f"0 of {count(len(gate.items), 'item')}" if gate.items else "")
    parts = look.dotted(
        look.line(draft.option or "", "bold", _LONGEST_NAME),
        Content.styled(f"{len(draft.items)} of {count(len(gate.items), 'item')}", "bold") if gate.items else "",
        "your text" if draft.text else "",
    )
    return Content.assemble(("enter", look.KEY), " sends ", parts)
