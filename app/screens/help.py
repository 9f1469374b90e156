"""Help: what a screen is for, and every key that works on it."""

from inspect import cleandoc

from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen

from app.screens.dialogs import Reader
from widgets import look


class HelpScreen(Reader):
    """Made from the screen's `HELP` and the bindings that have a tooltip or show in the footer."""

    BINDINGS = [Binding("question_mark", "dismiss(None)")]

    def __init__(self, screen: Screen[object]) -> None:
        app = screen.app
        keys: dict[tuple[bool, str], list[str]] = {}
        for node, binding, _, tooltip in screen.active_bindings.values():
            if tooltip or binding.show:
                meaning = tooltip or binding.description.capitalize()
                keys.setdefault((node is app, meaning), []).append(app.get_key_display(binding))
        keys[True, "Move; also j and k, page up and down, home and end"] = ["↑↓"]
        keys[True, "Go to the next panel"] = ["tab"]
        shown = {entry: " ".join(dict.fromkeys(names)) for entry, names in keys.items()}
        width = max(map(len, shown.values())) + 2
        lines = [look.text(cleandoc(screen.HELP or ""))]
        for heading, of_app in (("On this screen", False), ("Everywhere", True)):
            lines.append(Content.styled(f"\n{heading}", "bold"))
            lines += [
                Content.assemble((names.ljust(width), look.KEY), meaning)
                for (everywhere, meaning), names in shown.items()
                if everywhere == of_app
            ]
        super().__init__("Help", Content("\n").join(lines))
