"""What the console is whatever the run does: its themes, its help and palette, and its notifications."""

import os
import traceback
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.notifications import SeverityLevel
from textual.screen import Screen

from app import themes
from app.driver import AligningDriver
from engine.errors import UserError
from engine.text import visible
from widgets import look
from widgets.keys import offers

_STYLES = Path(__file__).parent.parent / "styles"
_LONGEST_NOTIFICATION = 600


class Shell(App[UserError], inherit_bindings=False):
    TITLE = "Fleet Command"
    CSS_PATH = sorted(_STYLES.glob("*.tcss"))
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]
    BINDINGS = [
        Binding("question_mark", "help", "help", tooltip="Show the keys"),
        Binding("q", "quit", "quit", tooltip="Quit the console; the run goes on"),
        Binding("ctrl+q,ctrl+c", "quit", show=False),
        Binding("ctrl+p", "command_palette", "commands", show=False, tooltip="Open the command palette"),
        Binding("T", "toggle_theme", "theme", show=False, tooltip="Switch between the dark and the light theme"),
        Binding("ctrl+z", "suspend_process", "suspend", show=False, tooltip="Suspend the console; the run goes on"),
    ]

    def __init__(self) -> None:
        # Under NO_COLOR, Textual leaves the terminal's own colours only to an app that asks for ANSI ones.
        super().__init__(driver_class=AligningDriver, ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"
        self.ansi_theme_dark, self.ansi_theme_light = map(themes.lane_palette, (themes.DARK, themes.LIGHT))
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme if self.console.color_system == "truecolor" else themes.in_256_colours(theme))
        remembered = themes.remembered_theme()
        self.theme = remembered if remembered in self.available_themes else themes.DARK.name

    async def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: themes.remember_theme(theme.name))

    def _fatal_error(self) -> None:
        """Textual's own report prints every local variable, and one may hold the environment."""
        self.panic(Text(visible(traceback.format_exc())))

    def refuse(self, error: UserError) -> None:
        self.notify(str(error), severity="error", timeout=10)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Notifications quote outside text, so none is ever markup, whatever `markup` says."""
        shown = visible(message[:_LONGEST_NOTIFICATION]) + "…" * (len(message) > _LONGEST_NOTIFICATION)
        super().notify(shown, title=look.line(title, width=60).plain, severity=severity, timeout=timeout, markup=False)

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding)
        return "enter" if shown == "⏎" else shown

    def action_help(self) -> None:
        from app.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen))

    def action_toggle_theme(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        """The palette offers whatever has a key and an explanation."""
        for node, binding, keys in offers(screen):
            if binding.tooltip and binding.action != "command_palette":
                yield SystemCommand(
                    f"{binding.tooltip}  ({keys[0]})", "", partial(self.run_action, binding.action, node)
                )
        yield SystemCommand("Choose another theme", "", self.action_change_theme)
