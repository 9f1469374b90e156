"""Watching what cannot speak for itself: panes that die or need the human, and work that exits."""

import os
import time
from contextlib import suppress
from functools import partial

from engine.conduct.ledger import Ledger
from engine.conduct.rules import events
from engine.conduct.rules.showing import lane_states
from engine.conduct.rules.state import LaneState, Run
from engine.conduct.workers import Post, in_background
from engine.crew.inspection import MemberStatus, roster
from engine.crew.registry import Member, crew_topic
from engine.lane.slots import work_lock
from engine.store.database import FALLBACK_POLL_S, Store
from engine.text import duration

UNREADY_S = 30
IDLE_S = 60
SILENT_S = 600


def trouble_of(status: MemberStatus, ready: bool, expected_for_s: float) -> str | None:
    """Why a live lane needs the human. `expected_for_s` is how long it has been its turn to act, unheard."""
    quiet_s = min(status.quiet_s or 0, expected_for_s)
    if status.state == "dialog":
        return f"is at a dialog: {status.detail}" if status.detail else "is at a dialog"
    if not ready and expected_for_s > UNREADY_S:
        return f"has not said ready: {status.detail or 'look at its pane'}"
    if status.state == "idle" and quiet_s > IDLE_S:
        return "has ended its turn without finishing"
    return f"has been silent for over {duration(SILENT_S)}" if quiet_s > SILENT_S else None


class Watch:
    def __init__(self, ledger: Ledger, post: Post) -> None:
        self._store, self._post = ledger.store, post
        self._watched: set[str] = set()
        self._watching_panes = False
        self._their_turn_since: dict[str, float] = {}
        self._troubles: dict[int, tuple[bool, str | None]] = {}
        """For each live member: whether it is ready, and the trouble that the rules know of."""

    def heard_from(self, fleet: str) -> None:
        if fleet in self._their_turn_since:
            self._their_turn_since[fleet] = time.monotonic()

    def follow(self, state: Run, director: Member | None) -> None:
        now, lanes = time.monotonic(), state.lanes
        self._their_turn_since = {
            fleet: self._their_turn_since.get(fleet, now)
            for fleet, shown in lane_states(state).items()
            if shown in (LaneState.STARTING, LaneState.WORKING) and lanes[fleet].member
        }
        self._troubles = {it.member: (it.ready, it.trouble) for it in lanes.values() if it.live and it.member}
        for ask in (*state.asks, *(work for lane in lanes.values() for work in lane.work)):
            if ask.key and ask.watched and ask.key not in self._watched:
                self._watched.add(ask.key)
                in_background(partial(self._await_work, ask.fleet, ask.key), self._post)
        if director and not self._watching_panes:
            self._watching_panes = True
            in_background(partial(self._watch_panes, director.crew), self._post)

    def _await_work(self, fleet: str, key: str) -> None:
        with work_lock(self._store, key) as lock:
            self._post(events.WorkEnded(fleet=fleet, key=key), None)
            with suppress(FileNotFoundError):
                os.unlink(lock.path)

    def _watch_panes(self, crew: int) -> None:
        with Store(self._store.home) as store, store.listen(crew_topic(crew)) as bell:
            while True:
                for status in roster(store, crew):
                    if event := self._news_of(status):
                        self._post(event, None)
                bell.wait(FALLBACK_POLL_S)

    def _news_of(self, status: MemberStatus) -> events.Event | None:
        fleet, member = status.member.name, status.member.id
        if status.member.is_director:
            return None
        if status.state == "lost":
            return events.Exited(fleet=fleet, member=member, detail="lost its pane")
        if status.state == "dead":
            return events.Exited(fleet=fleet, member=member, detail=f"its program ended: {status.detail}")
        if not (known := self._troubles.get(member)):
            return None
        now = time.monotonic()
        trouble = trouble_of(status, known[0], now - self._their_turn_since.get(fleet, now))
        return events.Troubled(fleet=fleet, member=member, trouble=trouble) if trouble != known[1] else None
