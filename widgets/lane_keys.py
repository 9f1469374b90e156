"""Textual's names for keys, as tmux spells them."""

from textual.keys import key_to_character

_MODIFIERS = {"ctrl": "C-", "alt": "M-", "meta": "M-", "shift": "S-"}
_NAMED = {
    **{name: name.capitalize() for name in ("enter", "escape", "tab", "space", "up", "down", "left", "right")},
    "home": "Home",
    "end": "End",
    "pageup": "PPage",
    "pagedown": "NPage",
    "backspace": "BSpace",
    "delete": "DC",
    "insert": "IC",
    "backslash": "\\",
    "slash": "/",
    "minus": "-",
    "plus": "+",
    "underscore": "_",
    "at": "@",
    **{f"f{number}": f"F{number}" for number in range(1, 13)},
}
# tmux types the name of a key that a plain terminal cannot send, so these become what such a terminal sends.
_WHOLE = {"shift+tab": "BTab", "shift+enter": "C-j", "ctrl+enter": "C-j", "ctrl+backspace": "C-w"}
_NO_SHIFT_OR_CONTROL = ("enter", "escape", "tab", "backspace")
_CONTROLS = "abcdefghijklmnopqrstuvwxyz@[\\]^_"


def tmux_key(key: str) -> str | None:
    """None for a key that a terminal has no code for."""
    if key in _WHOLE:
        return _WHOLE[key]
    *held, name = key.split("+")
    base = _NAMED.get(name) or key_to_character(name)
    if not base or not _MODIFIERS.keys() >= set(held):
        return None
    if name in _NO_SHIFT_OR_CONTROL:
        held = [each for each in held if each not in ("shift", "ctrl")]
    elif len(base) == 1 or name == "space":
        if "ctrl" in held and len(base) == 1 and base not in _CONTROLS:
            return None
        base = base.upper() if "shift" in held and "ctrl" not in held and len(base) == 1 else base
        held = [each for each in held if each != "shift"]
    return "".join(_MODIFIERS[each] for each in held) + base
