"""Durations as people type them. Standard library only."""

import re

from engine.errors import BAD_USAGE, UserError

_UNITS = {
    spelling: seconds
    for seconds, spellings in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
    }.items()
    for spelling in spellings.split()
}
_NUMBER = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
_PART = rf"({_NUMBER})\s*([a-z]+)(?:[\s,]|\band\b)*"
_LONGEST_TEXT = 64
_LONGEST_S = 366 * 86400


def parse_duration(text: str) -> int:
    """Whole seconds in `8h`, `1h30m`, `90 min` or `1.5 hours`. Raises UserError for anything that could be misread."""
    typed = text.strip().lower()
    shown = repr(text[:_LONGEST_TEXT])
    if re.fullmatch(_NUMBER, typed):
        raise _refusal(f"{shown} has no unit.", f'Write "{typed}s", "{typed}m" or "{typed}h".')
    parts = re.findall(_PART, typed) if len(typed) <= _LONGEST_TEXT and re.fullmatch(f"(?:{_PART})+", typed) else []
    units = [_UNITS.get(unit, 0) for _, unit in parts]
    if not parts or 0 in units or len(set(units)) < len(units):
        raise _refusal(f"{shown} is not a duration.", 'Write it like "8h", "1h30m" or "90 min".')
    seconds = sum(float(number) * unit for (number, _), unit in zip(parts, units, strict=True))
    if not 1 <= seconds <= _LONGEST_S:
        raise _refusal(f"{shown} is out of range.", "A duration is at least a second and at most a year.")
    return round(seconds)


def _refusal(cause: str, remedy: str) -> UserError:
    return UserError(cause, remedy, exit_code=BAD_USAGE)
