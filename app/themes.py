"""The two themes, and remembering which one the operator chose."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

from engine.store.home import state_home

DARK = Theme(
    name="fleet-dark",
    primary="#4fb3f6",
    secondary="#a78bfa",
    accent="#f5b84b",
    warning="#f5b84b",
    error="#f4607a",
    success="#4cd094",
    foreground="#dce4f0",
    background="#0d1320",
    surface="#131b2c",
    panel="#1b263b",
    variables={
        "block-cursor-blurred-background": "#1c3650",
        "text-primary": "#6cc2fa",
        "text-secondary": "#b9a3fc",
        "text-warning": "#f7c261",
        "text-error": "#fa8094",
        "text-success": "#5fdba2",
    },
)
LIGHT = Theme(
    name="fleet-light",
    primary="#0b66c3",
    secondary="#6d42d8",
    accent="#b86a00",
    warning="#b86a00",
    error="#c92a48",
    success="#0f8050",
    foreground="#17202f",
    background="#f9fafc",
    surface="#eff2f7",
    panel="#e1e7f0",
    dark=False,
    variables={
        "block-cursor-blurred-background": "#cfe1f4",
        "text-primary": "#0a5cb0",
        "text-secondary": "#6238c8",
        "text-warning": "#955500",
        "text-error": "#b91f3d",
        "text-success": "#0b7046",
    },
)

_LANE_COLOURS = {
    DARK.name: "#2a3550 #fa8094 #5fdba2 #f7c261 #6cc2fa #b9a3fc #5ad4e0 #c5cfdf "
    "#7c89a3 #ff9fae #85e8ba #fad48c #97d5fc #cfbffd #8ae4ec #ffffff",
    LIGHT.name: "#17202f #b91f3d #0b7046 #955500 #0a5cb0 #6238c8 #08707e #7a8598 "
    "#5c677a #c92a48 #0f8050 #a86100 #0b66c3 #6d42d8 #0a7f8f #8d97a8",
}
_GREYS = {DARK.name: "#121212 #1c1c1c #303030 #3a3a3a #e4e4e4", LIGHT.name: "#ffffff #eeeeee #e4e4e4 #d0d0d0 #1c1c1c"}


def lane_palette(theme: Theme) -> TerminalTheme:
    """The sixteen colours that programs in lanes ask for by number."""
    background, foreground, *colours = (
        Color.parse(str(each)).rgb for each in (theme.background, theme.foreground, *_LANE_COLOURS[theme.name].split())
    )
    return TerminalTheme(background, foreground, colours[:8], colours[8:])


def in_256_colours(theme: Theme) -> Theme:
    """With plain greys, as the nearest of 256 colours to a tinted one is garish."""
    background, surface, panel, cursor, foreground = _GREYS[theme.name].split()
    variables = theme.variables | {"block-cursor-blurred-background": cursor}
    return replace(
        theme, background=background, surface=surface, panel=panel, foreground=foreground, variables=variables
    )


def remembered_theme() -> str:
    try:
        return _file().read_text().strip()
    except (OSError, ValueError):
        return DARK.name


def remember_theme(name: str) -> None:
    with suppress(OSError):  # the theme still applies to this console
        _file().write_text(name)


def _file() -> Path:
    return Path(state_home(), "theme")
