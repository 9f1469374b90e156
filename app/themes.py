"""The two themes, and remembering which one the operator chose."""

from contextlib import suppress
from pathlib import Path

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
        "text-primary": "#0a5cb0",
        "text-secondary": "#6238c8",
        "text-warning": "#955500",
        "text-error": "#b91f3d",
        "text-success": "#0b7046",
    },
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
