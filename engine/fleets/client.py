"""The lane contract, as our own fleets speak it: through the executable, like anyone else's."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from engine import environment
from engine.errors import STILL_WAITING, UserError
from engine.lane.documents import Assignment, Filing, Handoff
from engine.limits import MAX_DOCUMENT


class Answer(BaseModel):
    option: str | None
    items: list[str]
    text: str | None
    concurrency: int
    pins: dict[str, str] = {}
    """For the lander: the commit that each ticked item had when it was shown."""


def probe_assignment() -> Assignment:
    """What a probe knows of the run."""
    if environment.PROBE not in os.environ:
        raise UserError("This command runs as a fleet's probe.", "Try `fleet-command run --report-only`.")
    with open(os.environ[environment.PROBE], encoding="utf-8") as file:
        return Assignment.model_validate_json(file.read())


def await_assignment() -> Assignment:
    """Say ready, then take and acknowledge the assignment."""
    _call("member", "ready")
    while not (assignment := take_messages(wait=3600)):
        pass
    return assignment


def take_messages(wait: int = 0) -> Assignment | None:
    """Acknowledge the inbox, and return the newest assignment in it. A lane that was parked gets a fresh one."""
    assignment = None
    for message in json.loads(_call("message", "poll", "--wait", str(wait), "--json")):
        if message["kind"] == "assignment":
            assignment = Assignment.model_validate_json(message["text"])
        _call("message", "ack", str(message["id"]))
    return assignment


def gate(text: str, *, options: Sequence[str] = (), items: Mapping[str, str] = {}, admit: bool = True) -> Answer:
    """Present a gate and wait for the human. `items` maps ids, which hold no `=`, to labels."""
    flags = [f"--option={option}" for option in options] + [f"--item={key}={label}" for key, label in items.items()]
    reply = _call("lane", "gate", "--file", "-", *flags, *([] if admit else ["--no-admit"]), stdin=text)
    return Answer.model_validate_json(reply)


def in_slot(argv: Sequence[str]) -> list[str]:
    """`argv`, run holding one slot."""
    return [environment.executable(), "lane", "slot", "--", *argv]


def admit() -> None:
    _call("lane", "admit")


def release() -> None:
    _call("lane", "release")


def handoff(*records: Handoff) -> None:
    _submit("handoff", records)


def file(filings: Sequence[Filing]) -> None:
    _submit("filing", filings)


def done(*, quiet: bool = False) -> None:
    take_messages()
    _call("lane", "done", *(["--quiet"] if quiet else []))


def _submit(call: str, documents: Sequence[BaseModel]) -> None:
    """In as few calls as the size limit allows."""
    text = json.dumps([document.model_dump(exclude_none=True) for document in documents])
    if len(text) > MAX_DOCUMENT and len(documents) > 1:
        _submit(call, documents[: len(documents) // 2])
        _submit(call, documents[len(documents) // 2 :])
    elif documents:
        _call("lane", call, "--file", "-", stdin=text)


def _call(*args: str, stdin: str = "") -> str:
    finished = subprocess.run([environment.executable(), *args], input=stdin.encode(), capture_output=True)
    if finished.returncode not in (0, STILL_WAITING):
        raise UserError(f"`{' '.join(args[:2])}` was refused: {finished.stderr.decode(errors='replace').strip()}")
    return finished.stdout.decode()
