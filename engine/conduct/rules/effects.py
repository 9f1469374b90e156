"""What the rules ask to have done."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.conduct.rules.events import AnswerGate, Authorize


@dataclass(frozen=True)
class Effect:
    pass


Effects = Iterator[Effect]


# Writes, made in the transaction that decided them.


@dataclass(frozen=True)
class Note(Effect):
    """A line of the feed."""

    text: str
    fleet: str | None = None


@dataclass(frozen=True)
class Fail(Effect):
    """Why the run ended without a report."""

    cause: str


@dataclass(frozen=True)
class Freeze(Effect):
    authorization: Authorize


@dataclass(frozen=True)
class Reply(Effect):
    request: int
    refusal: str = ""


@dataclass(frozen=True)
class KeepAnswer(Effect):
    answer: AnswerGate


@dataclass(frozen=True)
class DeliverAnswer(Effect):
    gate: int
    concurrency: int


@dataclass(frozen=True)
class WithdrawGate(Effect):
    gate: int


@dataclass(frozen=True)
class SendAssignment(Effect):
    fleet: str
    member: int
    text: str


# Jobs: slow, so recorded first, done by a worker, and safe to do again after a crash.


@dataclass(frozen=True)
class Job(Effect):
    pass


@dataclass(frozen=True)
class ProbeFleet(Job):
    fleet: str


@dataclass(frozen=True)
class Prepare(Job):
    pass


@dataclass(frozen=True)
class Reprobe(Job):
    fleet: str


@dataclass(frozen=True)
class Launch(Job):
    fleet: str
    concurrency: int
    replaces: int | None = None


@dataclass(frozen=True)
class BuildAssignment(Job):
    fleet: str


@dataclass(frozen=True)
class Close(Job):
    fleet: str
    graceful: bool
    """It said done, so it gets a moment to exit by itself."""


@dataclass(frozen=True)
class Verify(Job):
    fleet: str


@dataclass(frozen=True)
class AuditMerges(Job):
    pass


@dataclass(frozen=True)
class Notify(Job):
    text: str


@dataclass(frozen=True)
class WriteReport(Job):
    pass
