"""The bundled queues by name, speaking the same formats as anyone's."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.errors import BAD_USAGE, UserError, nearest
from engine.fleets.recipes.findings import Finding, Queue
from engine.fleets.recipes.formats import finding_line, parse_queue
from engine.fleets.recipes.queue import FINDINGS
from engine.fleets.starters import defects, lint, spelling, todos

QUEUES: dict[str, Callable[[], Queue]] = {
    "todos": todos.queue,
    "lint": lint.queue,
    "spelling": spelling.queue,
    "bugs": defects.bugs,
    "security": defects.security,
    "docstrings": defects.docstrings,
}
FIXES: dict[str, Callable[[list[Finding]], None]] = {"lint": lint.fix, "spelling": spelling.fix}


def queue_lines(name: str) -> Iterator[str]:
    """The queue of the current folder, as JSON Lines."""
    _require(name, list(QUEUES), "queue")
    queue = QUEUES[name]()
    if queue.note:
        yield json.dumps({"note": queue.note})
    yield from map(finding_line, queue.findings)


def run_fix(name: str) -> None:
    """Fix the findings that the recipe runner hands over."""
    _require(name, list(FIXES), "fix")
    if FINDINGS not in os.environ:
        raise UserError("A fix runs in a lane, on what you ticked.", f"Try `fleet-command run --fleets {name}`.")
    FIXES[name](parse_queue(Path(os.environ[FINDINGS]).read_text(encoding="utf-8")).findings)


def _require(name: str, names: list[str], what: str) -> None:
    if name not in names:
        raise UserError(f"There is no bundled {what} named {name!r}.", nearest(name, names), exit_code=BAD_USAGE)
