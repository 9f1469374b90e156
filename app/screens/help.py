"""Help: what a screen is for, and every key that works on it."""

from inspect import cleandoc

from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from app.screens.dialogs import Reader
from widgets import look
from widgets.keys import offers

_MOVING = [("↑↓ j k", "Move; also page up, page down, home and end"), ("tab", "Go to the next panel")]


class HelpScreen(Reader):
    """Made from the screen's `HELP`, in which a blank line ends a paragraph, and the keys that apply now."""

    BINDINGS = [Binding("question_mark", "dismiss(None)")]

    def __init__(self, screen: Screen[object]) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"On this screen": [], "Everywhere": [*_MOVING]}
        for node, binding, keys in offers(screen):
            section = "Everywhere" if node is screen.app else "On this screen"
            sections[section].append((" ".join(keys), binding.tooltip or binding.description.capitalize()))
        width = max(len(keys) for entries in sections.values() for keys, _ in entries) + 2
        lines = [look.text(" ".join(paragraph.split())) for paragraph in cleandoc(screen.HELP or "").split("\n\n")]
        for heading, entries in sections.items():
            lines.append(Content.styled(f"\n{heading}", "bold"))
            lines += [Content.assemble((keys.ljust(width), look.KEY), meaning) for keys, meaning in entries]
        super().__init__("Help", Content("\n").join(lines))
