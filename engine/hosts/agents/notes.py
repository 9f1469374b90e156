"""What an agent's hooks have seen, kept in the member's folder. Standard library only."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine.hosts.agents.backend import HostState, Reading
from engine.store.locks import Lock

_FILE = "host.json"


class Notes:
    """A plain class, as importing dataclasses would slow every hook."""

    def __init__(self) -> None:
        self.may_merge = False
        self.allowed: list[str] = []
        """The command prefixes that run unasked."""
        self.session: str | None = None
        self.transcript: str | None = None
        self.status_file: str | None = None
        """Where the host writes its own state, if it does."""
        self.state: str = HostState.STARTING
        self.failure = ""
        """Why the last turn broke off: a spent quota, a sign-in."""
        self.dialogs: dict[str, str] = {}
        """What each open one asks."""
        self.changed_at = 0.0
        """When `reading` last changed."""
        self.reminded_of = 0
        """The newest message that a turn was continued for."""
        self.slots: dict[str, str | None] = {}
        """The subagent in each slot that was asked for; None until its launch has succeeded."""
        self.launched: list[str] = []
        """Every subagent that has held a slot."""
        self.ended: list[str] = []
        """Those not at work. One may end before its launch is reported."""

    def reading(self) -> Reading:
        if detail := next(iter(self.dialogs.values()), self.failure):
            return Reading(HostState.DIALOG, detail)
        return Reading(HostState(self.state))


def read(folder: str) -> Notes:
    noted = Notes()
    with suppress(FileNotFoundError), open(os.path.join(folder, _FILE), encoding="utf-8") as file:
        vars(noted).update(json.load(file))
    return noted


@contextmanager
def editing(folder: str) -> Iterator[Notes]:
    """One hook at a time; readers see the whole edit or none of it. Never wait for anything inside."""
    path = os.path.join(folder, _FILE)
    with Lock(f"{path}.lock"):
        noted = read(folder)
        before, reading = json.dumps(vars(noted)), noted.reading()
        yield noted
        if noted.reading() != reading:
            noted.changed_at = time.time()
        if (after := json.dumps(vars(noted))) != before:
            with open(f"{path}.new", "w", encoding="utf-8") as file:
                file.write(after)
            os.replace(f"{path}.new", path)
