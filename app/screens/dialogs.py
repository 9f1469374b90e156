"""Short questions and long texts, over the screen that opened them. Their words are shown as written."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from widgets import look
from widgets.prose import Prose

T = TypeVar("T")


class Choice(NamedTuple):
    key: str
    label: str


class KeyButton(Static):
    """A key and what it does. A click presses the key."""

    ALLOW_SELECT = False

    def __init__(self, choice: Choice) -> None:
        shown = {"escape": "esc"}.get(choice.key, choice.key)
        super().__init__(Content.assemble((shown, look.KEY), " ", look.line(choice.label)))
        self._key = choice.key

    def on_click(self) -> None:
        self.app.post_message(events.Key(self._key, None))


class Dialog(ModalScreen[T]):
    """A titled box: a text that scrolls, any `fields`, and a row of keys."""

    BINDINGS = [Binding("j", "read_on(1)"), Binding("k", "read_on(-1)")]

    def __init__(self, title: str, words: Content | str, choices: Sequence[Choice]) -> None:
        super().__init__()
        self._heading = look.line(title)
        self._words = look.text(words) if isinstance(words, str) else words
        self._choices = choices

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title = self._heading
            with VerticalScroll(classes="words"):
                yield Prose(self._words)
            yield from self.fields()
            yield HorizontalGroup(*map(KeyButton, self._choices), classes="choices")

    def fields(self) -> ComposeResult:
        return ()

    def action_read_on(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)


class Choose(Dialog[str | None]):
    """Gives the key of the choice, or None for escape. No choice is a default, so a stray enter does nothing."""

    BINDINGS = [Binding("escape", "dismiss(None)")]

    def __init__(self, title: str, words: Content | str, *choices: Choice) -> None:
        super().__init__(title, words, [*choices, Choice("escape", "cancel")])
        for choice in choices:
            self._bindings.key_to_bindings[choice.key] = [Binding(choice.key, f"dismiss({choice.key!r})")]


class Confirm(Dialog[bool]):
    """`y` or `n`."""

    BINDINGS = [Binding("y", "dismiss(True)"), Binding("n,escape", "dismiss(False)")]

    def __init__(self, question: Content | str, *, title: str = "Are you sure?", yes: str = "yes") -> None:
        super().__init__(title, question, [Choice("y", yes), Choice("n", "no")])


class Ask(Dialog[str | None]):
    """One line of text, or None for escape."""

    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("escape", "dismiss(None)")]

    def __init__(self, prompt: Content | str, *, title: str = "", value: str = "") -> None:
        super().__init__(title, prompt, [Choice("enter", "ok"), Choice("escape", "cancel")])
        self._value = value

    def fields(self) -> ComposeResult:
        yield Input(self._value, select_on_focus=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.dismiss(event.value)


class Reader(Dialog[None]):
    """A text to read to its end."""

    BINDINGS = [Binding("escape,enter,q", "dismiss(None)")]

    def __init__(self, title: str, words: Content | str) -> None:
        super().__init__(title, words, [Choice("escape", "close")])
