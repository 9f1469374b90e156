"""The conductor: take events, apply the rules, record their effects. One transaction a turn."""

import logging
import time
from collections import deque

from engine.conduct.inbox import unhandled
from engine.conduct.ledger import Ledger, dump
from engine.conduct.rules import effects, events
from engine.conduct.rules.showing import lane_states
from engine.conduct.rules.state import LaneState, Phase
from engine.conduct.rules.step import step
from engine.conduct.runs import is_attended
from engine.conduct.watch import Watch
from engine.conduct.workers import RETRY_S, Workers, is_out_of_space
from engine.conduct.writes import write
from engine.crew import broker
from engine.crew.registry import Member, get_member, member_topic
from engine.environment import redact
from engine.errors import UserError
from engine.lane.requests import conductor_topic
from engine.store import doorbell
from engine.store.database import FALLBACK_POLL_S, Store

log = logging.getLogger(__name__)


def conduct(run: int) -> None:
    """Conduct `run` to its end, from wherever it was left. The caller holds the repository's lock."""
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    ledger = Ledger(Store(), run)
    try:
        Conductor(ledger).conduct()
    except Exception as error:
        ledger.set_error(redact(f"The conductor failed: {error}. See {ledger.places.file('conductor.log')}."))
        raise


class Conductor:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._store = ledger, ledger.store
        self._posted: deque[tuple[events.Event | Exception, int | None]] = deque()
        self._workers = Workers(ledger, self._post)
        self._watch = Watch(ledger, self._post)
        self._director: Member | None = None
        self._reload()

    def conduct(self) -> None:
        while self._state.phase is not Phase.DONE:
            prepared, topics = self._state.prepared, [conductor_topic(self._ledger.run)]
            if prepared and (director := self._ledger.director_id()):
                self._director = get_member(self._store, director)
                topics.append(member_topic(director))
            with self._store.listen(*topics) as bell:
                while self._try_turn() and self._state.prepared == prepared:
                    bell.wait(FALLBACK_POLL_S)

    def _post(self, outcome: events.Event | Exception, job: int | None = None) -> None:
        """From any thread. What is posted is not stored: after a crash it is found or done again."""
        self._posted.append((outcome, job))
        doorbell.ring(self._store.home, conductor_topic(self._ledger.run))

    def _reload(self) -> None:
        self._state = self._ledger.state()
        self._stored = dump(self._state)
        self._shown = self._showing()

    def _try_turn(self) -> bool:
        """Take a turn, waiting out a full disk, and say whether the run goes on."""
        while True:
            try:
                self._turn()
                break
            except Exception as error:
                if not is_out_of_space(error):
                    raise
                log.warning("cannot write, will try again: %s", error)
                time.sleep(RETRY_S)
                self._reload()
        if self._state.phase is Phase.DONE:
            return False
        self._workers.follow(self._state)
        self._watch.follow(self._state, self._director)
        return True

    def _turn(self) -> None:
        # Taken before the stored events are read, and applied after them: a lane that said done and then exited
        # is heard in that order.
        posted = self._posted.copy()
        with self._store.transaction() as db:
            self._hear_members()
            self._hear_submitted()
            for outcome, job in posted:
                if isinstance(outcome, Exception):
                    raise outcome
                db.execute("DELETE FROM jobs WHERE id = ?", (job,))
                self._apply(outcome)
            self._apply(events.Event())
            self._save()
        for _ in posted:
            self._posted.popleft()

    def _hear_members(self) -> None:
        for message in broker.inbox(self._store, self._director) if self._director else ():
            assert self._director
            fleet = get_member(self._store, message.sender).name
            if message.kind == "ready":
                self._apply(events.SaidReady(fleet=fleet, member=message.sender))
            elif fleet in self._state.lanes:
                self._apply(events.WroteToDirector(fleet=fleet, member=message.sender, text=message.text))
            broker.ack(self._store, self._director, message.id)

    def _hear_submitted(self) -> None:
        for submitted in unhandled(self._ledger):
            self._store.db.execute("UPDATE events SET handled = 1 WHERE id = ?", (submitted.id,))
            try:
                self._apply(submitted.event)
            except UserError as refusal:
                write(effects.Reply(submitted.id, str(refusal)), self._ledger)
            else:
                if submitted.member is None:
                    write(effects.Reply(submitted.id), self._ledger)

    def _apply(self, event: events.Event) -> None:
        if isinstance(event, events.FromLane) and not isinstance(event, events.Troubled):
            self._watch.heard_from(event.fleet)
        for effect in step(self._state, event, time.time(), lambda: is_attended(self._store, self._ledger.run)):
            write(effect, self._ledger)

    def _save(self) -> None:
        if (stored := dump(self._state)) == self._stored:
            return
        db, run, shown = self._store.db, self._ledger.run, self._showing()
        self._ledger.keep_state(self._state, stored)
        at = time.time()  # one moment for all, or a slot that changes hands would count twice
        changes = [(run, fleet, at, *now) for fleet, now in shown.items() if now != self._shown.get(fleet)]
        db.executemany("INSERT INTO timeline (run, fleet, at, state, slots) VALUES (?, ?, ?, ?, ?)", changes)
        if self._state.phase is Phase.DONE:
            db.execute("DELETE FROM jobs WHERE run = ?", (run,))
        self._stored, self._shown = stored, shown

    def _showing(self) -> dict[str, tuple[LaneState, int]]:
        return {fleet: (state, self._state.lanes[fleet].slots) for fleet, state in lane_states(self._state).items()}
