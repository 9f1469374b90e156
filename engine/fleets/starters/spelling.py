"""The `spelling` fleet: typos' corrections, in prose only, each to be ticked by itself."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from engine.fleets.recipes.findings import Finding, Queue, grouped
from engine.fleets.starters.prose import is_document, is_english, is_plain_word, prose_lines
from engine.fleets.starters.sources import is_test, our_tool, own_files, run_on

_ARROW = " → "
_SHORTEST_WORD = 5
_FOUND_TYPOS = 2
_ABOUT_SPELLING = re.compile(r"typo|spell", re.IGNORECASE)
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+])\1{2,}\s*")


class Typo(BaseModel):
    type: str
    path: str = ""
    line_num: int = 0
    byte_offset: int = 0
    typo: str = ""
    corrections: list[str] | None = None


def queue() -> Queue:
    files = own_files(lambda path: is_document(path) and not is_test(path))
    argv = [our_tool("typos"), "--format=json", "--no-check-filenames", "--force-exclude"]
    typos = defaultdict(list)
    for typo in map(Typo.model_validate_json, run_on(argv, files, ordinary=(0, _FOUND_TYPOS))):
        if typo.type == "typo" and len(typo.typo) >= _SHORTEST_WORD and len(typo.corrections or ()) == 1:
            typos[os.path.normpath(typo.path)].append(typo)
    found = [finding for path in sorted(typos) for finding in _in_prose(path, typos[path])]
    return Queue(found, "" if files else "no Markdown or reStructuredText files")


def fix(findings: list[Finding]) -> None:
    """Make exactly these corrections. `typos -w` would make all of them."""
    for path, found in grouped(findings, lambda finding: finding.path or "").items():
        lines = _read(path).split("\n")
        for finding in sorted(found, key=lambda finding: -(finding.column or 0)):
            wrong, right = finding.title.split(_ARROW)
            row, start = (finding.line or 1) - 1, (finding.column or 1) - 1
            if lines[row].startswith(wrong, start):
                lines[row] = lines[row][:start] + right + lines[row][start + len(wrong) :]
        Path(path).write_bytes("\n".join(lines).encode(errors="surrogateescape"))


def _in_prose(path: str, typos: list[Typo]) -> Iterator[Finding]:
    text = _read(path)
    if not is_english(text):
        return
    lines, prose = [*text.split("\n"), ""], prose_lines(text)
    for typo in typos:
        line, right = lines[typo.line_num - 1], (typo.corrections or [""])[0]
        start = len(line.encode(errors="surrogateescape")[: typo.byte_offset].decode(errors="surrogateescape"))
        # A line about a misspelling quotes it on purpose, and a title that outgrows its underline is broken markup.
        quoted = _ABOUT_SPELLING.search(line) or right in re.findall(r"\w+", line)
        outgrows = len(right) > len(typo.typo) and _UNDERLINE.fullmatch(lines[typo.line_num])
        if is_plain_word(prose[typo.line_num - 1], start, typo.typo) and not quoted and not outgrows:
            yield Finding(f"{typo.typo}{_ARROW}{right}", path, typo.line_num, start + 1, confirm=True)


def _read(path: str) -> str:
    """Every byte survives the way back, line ends too."""
    return Path(path).read_bytes().decode(errors="surrogateescape")
