"""Telling the operator, who may be in another window, that the run waits for them."""

import os

from textual.screen import Screen

from app.screens.gate_round import GateRoundScreen
from engine.conduct.view import RunView
from widgets import look
from widgets.banner import calls

_LONGEST_NOTIFICATION = 120


def terminal_notification(words: str) -> str:
    """The escape sequence for a desktop notification. tmux passes it on only if wrapped, and if allowed to."""
    # Our own words come first: a text that starts with a number would be read as another command.
    sequence = f"\x1b]9;Fleet Command: {look.line(words, width=_LONGEST_NOTIFICATION).plain}\x07"
    return f"\x1bPtmux;\x1b{sequence}\x1b\\" if os.environ.get("TMUX") else sequence


class Alerts:
    """Announces each new call once. It opens nothing and takes no key."""

    def __init__(self, monitor: Screen[None]) -> None:
        self._monitor = monitor
        self._announced: set[object] = set()

    def announce(self, view: RunView) -> None:
        app, pressing = self._monitor.app, calls(view)
        new = next((call for call in pressing if call.causes - self._announced), None)
        self._announced = {cause for call in pressing for cause in call.causes}
        if not new:
            return
        app.bell()
        if driver := app._driver:  # Textual has no public way to write a sequence of one's own
            driver.write(terminal_notification(new.words))
        key = next(iter(new.keys))
        in_sight = self._monitor.is_active and new is pressing[0]
        if not in_sight and not (key == "g" and isinstance(app.screen, GateRoundScreen)):
            app.notify(f"{new.words}\nOn the lanes screen, {key}: {new.keys[key]}.", severity="warning", timeout=15)
