"""Markdown's building blocks. Whatever text goes into them stays text."""

import re
from collections.abc import Iterable, Sequence

from engine.text import one_line, visible

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#")
_SPAN = re.compile(r"((?<!\S)`[^`|<\s][^`|<]*(?<!\s)`(?!`))")
_BLOCK_MARKER = re.compile(r"^(\d*)([-+.)])(?=[\s-]|$)")


def text(words: str) -> str:
    """`words` on one line, safe in a paragraph, a heading, a list item or a cell. A plain code span is left as one."""
    pieces = _SPAN.split(one_line(words).strip())
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return _BLOCK_MARKER.sub(r"\1\\\2", "".join(pieces))


def code(words: str) -> str:
    """A code span. One that a table could cut in two is plain text instead."""
    line = one_line(words)
    return f"`{line}`" if line.strip() and not set(line) & set("`|") else text(line)


def verbatim(words: str) -> str:
    """A block that shows `words` line for line."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", words)), default=0))
    return f"{fence}text\n{visible(words).rstrip()}\n{fence}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The cells are Markdown already. Without rows there is no table."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(lines) if len(lines) > 2 else ""


def section(heading: str, *blocks: str) -> str:
    """Without a block there is no section."""
    return "\n\n".join([heading, *filter(None, blocks)]) if any(blocks) else ""
