"""Making outside text safe to show."""

from collections.abc import Sequence

_NAMED = 3
_PICTURES = (
    {code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"}
    | {0x7F: "␡"}
    | {code: f"\\x{code:02x}" for code in range(0x80, 0xA0)}
    | {code: f"\\u{code:04x}" for code in (*range(0x202A, 0x202F), *range(0x2066, 0x206A))}
)


def visible(text: str) -> str:
    """`text` with control characters shown instead of obeyed. Newlines and tabs stay."""
    return text.replace("\r\n", "\n").translate(_PICTURES).encode(errors="backslashreplace").decode()


def one_line(text: str) -> str:
    """`visible`, for a table cell or a title."""
    return visible(text).replace("\n", "␊").replace("\t", " ")


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 lane`, `2 lanes`."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str]) -> str:
    """`a, b, c and 2 more`."""
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def duration(seconds: float) -> str:
    """`45s`, `12m`, `8h`, `1h30m`: the two largest units."""
    hours, rest = divmod(int(seconds), 3600)
    minutes, secs = divmod(rest, 60)
    parts = [(hours, "h"), (minutes, "m")] if hours else [(minutes, "m"), (secs, "s")]
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"
