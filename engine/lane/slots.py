"""A lane's side of the slot pool. Standard library only."""

import os
import signal
from contextlib import suppress

from engine import environment
from engine.errors import UserError
from engine.lane.identity import Lane, await_reply, say
from engine.store.database import Store
from engine.store.locks import Lock

_NOT_FOUND = 127
_SIGNALLED = 128


def work_lock(store: Store, key: str) -> Lock:
    """Held by a `lane slot` call and inherited by its command, so it frees exactly when the work is gone."""
    return store.lock(f"slot-{key}")


def under_a_slot(store: Store) -> bool:
    key = os.environ.get(environment.SLOT, "")
    return key.isalnum() and work_lock(store, key).held()


def admit(store: Store, lane: Lane, wait: float | None = None) -> bool:
    """Take the lane's whole allocation. Under `lane slot` the parent's is shared, as more could deadlock."""
    if under_a_slot(store) or await_reply(store, lane, say(store, lane, "AdmissionAsked"), wait):
        return True
    release(store, lane)
    return False


def release(store: Store, lane: Lane) -> None:
    say(store, lane, "Released")


def take(store: Store, lane: Lane, key: str, wait: float | None) -> bool:
    """One slot for work that the host runs. It lasts until `give_back`, or the lane's end."""
    if await_reply(store, lane, say(store, lane, "SlotAsked", key=key, watched=False), wait):
        return True
    give_back(store, lane, key)
    return False


def give_back(store: Store, lane: Lane, key: str) -> None:
    """Harmless for a key that holds nothing."""
    say(store, lane, "WorkEnded", key=key)


def run_in_slot(store: Store, lane: Lane, argv: list[str]) -> int:
    """Run `argv` holding one slot, and return its exit code."""
    if under_a_slot(store):
        return _run(argv, dict(os.environ))
    key = os.urandom(8).hex()
    lock = work_lock(store, key)
    lock.acquire()
    await_reply(store, lane, say(store, lane, "SlotAsked", key=key, watched=True), None)
    os.set_inheritable(lock.fd, True)
    code = _run(argv, {**os.environ, environment.SLOT: key})
    lock.release()  # explicitly, or a daemon that the command left would keep the slot
    return code


def _run(argv: list[str], env: dict[str, str]) -> int:
    try:
        child = os.posix_spawnp(argv[0], argv, env, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except OSError as error:
        raise UserError(f"{argv[0]} cannot be run: {error.strerror}.", exit_code=_NOT_FOUND) from error

    def forward(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    signal.signal(signal.SIGTERM, forward)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the command too
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return code if code >= 0 else _SIGNALLED - code
