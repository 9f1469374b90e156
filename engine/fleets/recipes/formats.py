"""What a queue prints: SARIF, or findings as JSON objects, one after another or in a list."""

import json
import re
from collections.abc import Iterator

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from engine.errors import UserError
from engine.fleets.recipes.findings import Finding, Queue
from engine.fleets.recipes.sarif import Log

_CONTENT = re.compile(r"[^\s\ufeff]")
_EXPECTED = 'A queue prints SARIF, or JSON Lines of {"title", "path", "line", "rule"}, and all else on stderr.'


class Line(BaseModel):
    """The other names are those of mypy, ruff, pylint and shellcheck, so that their JSON needs no adapter."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    title: str = Field(pattern=r"\S", validation_alias=AliasChoices("title", "message"))
    path: str | None = Field(None, validation_alias=AliasChoices("path", "file", "filename"))
    line: int | None = Field(None, validation_alias=AliasChoices("line", AliasPath("location", "row")))
    column: int | None = None
    rule: str | None = Field(None, validation_alias=AliasChoices("rule", "code", "symbol"))
    body: str | None = None
    fixable: bool = True
    confirm: bool = False


def parse_queue(text: str) -> Queue:
    """The findings in `text`, with paths as given. Raises UserError naming the line that cannot be read."""
    findings: list[Finding] = []
    note = ""
    for offset, document in _documents(text):
        try:
            if isinstance(document, dict) and "runs" in document:
                findings += [finding for run in Log.model_validate(document).runs for finding in run.findings()]
            elif isinstance(document, dict) and document.keys() == {"note"}:
                note = str(document["note"])
            else:
                findings += map(_finding, document if isinstance(document, list) else [document])
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"]))
            raise UserError(f"{_line_at(text, offset)}: {key}: {problem['msg']}.", _EXPECTED) from error
    return Queue(findings, note)


def finding_line(finding: Finding) -> str:
    """`finding` as a queue would print it."""
    fields = ((name, getattr(finding, name), field.default) for name, field in Line.model_fields.items())
    return json.dumps({name: value for name, value, default in fields if value != default})


def _finding(document: object) -> Finding:
    if isinstance(document, dict):
        document = {key.strip().lower(): value for key, value in document.items() if value not in (None, "")}
    return Finding(**vars(Line.model_validate(document)))


def _documents(text: str) -> Iterator[tuple[int, object]]:
    decoder, end = json.JSONDecoder(), 0
    while start := _CONTENT.search(text, end):
        try:
            document, end = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            offset = error.pos if isinstance(error, json.JSONDecodeError) else start.start()
            shown = text[start.start() :][:80].splitlines()[0]
            raise UserError(f"{_line_at(text, offset)} is not JSON (reading {shown!r}).", _EXPECTED) from error
        yield start.start(), document


def _line_at(text: str, offset: int) -> str:
    number = text.count("\n", 0, offset) + 1
    return f"Line {number} of the queue's output"
