"""What the operator can say to a run. It is recorded here, and only the conductor acts on it."""

import json
import time
from collections.abc import Sequence
from contextlib import suppress

from engine.conduct.guard import refuse_unless_operator
from engine.conduct.inbox import unhandled
from engine.conduct.ledger import LOOK_AGAIN_S, Ledger, dump
from engine.conduct.rules import events
from engine.conduct.rules.state import Phase, Run
from engine.conduct.rules.step import step
from engine.conduct.spawning import restart_conductor
from engine.crew.inspection import roster
from engine.crew.registry import get_member
from engine.errors import BAD_USAGE, UserError, nearest
from engine.lane.requests import await_reply, submit
from engine.limits import refuse_oversize
from engine.plan.model import Choices, Plan
from engine.store.database import Store

_PATIENCE_S = 30.0


class Steering:
    """Each call raises UserError if it is refused. With the conductor dead, what is said waits for `resume`."""

    def __init__(self, store: Store, run: int) -> None:
        self.store, self.run = store, run
        self._ledger = Ledger(store, run)
        self.setup = self._ledger.setup

    def authorize(self, choices: Choices) -> Plan:
        from engine.plan.derive import authorized_plan  # networkx is slow to import

        refuse_unless_operator(self._ledger, "authorize")
        if (phase := self._ledger.state().phase) is not Phase.CONFIRM:
            raise UserError(f"No plan awaits authorization: run {self.run} is in its {phase} phase.")
        plan = authorized_plan(self.setup.config.fleets, self._ledger.probes(), choices)
        self._say("authorize", events.Authorize(choices=choices, plan=plan))
        return plan

    def skip_probe(self, fleet: str) -> None:
        self._say("skip", events.SkipProbe(fleet=fleet))

    def open_round(self) -> None:
        self._say("gate open", events.OpenRound())

    def answer(self, gate_id: int, option: str | None, items: Sequence[str], text: str | None) -> None:
        """`option` and `items` must be the gate's own; `text` is free."""
        refuse_unless_operator(self._ledger, "gate answer")
        options, offered = self.choices_of(gate_id)
        refuse_oversize(len((text or "").encode(errors="replace")), "The answer")
        if option is not None and option not in options:
            raise UserError(f"Gate {gate_id} has no option {option!r}.", nearest(option, options), exit_code=BAD_USAGE)
        if stranger := next(iter(set(items).difference(offered)), None):
            raise UserError(
                f"Gate {gate_id} has no item {stranger!r}.", nearest(stranger, offered), exit_code=BAD_USAGE
            )
        ticked = list(filter(set(items).__contains__, offered))
        self._say("gate answer", events.AnswerGate(gate=gate_id, option=option, items=ticked, text=text or None))

    def choices_of(self, gate_id: int) -> tuple[list[str], list[str]]:
        """A gate's options, and the ids of its items."""
        query = "SELECT options, items FROM gates WHERE id = ? AND run = ?"
        if not (row := self.store.db.execute(query, (str(gate_id), self.run)).fetchone()):
            raise UserError(f"Run {self.run} has no gate {gate_id}.", "`fleet-command gate list` shows them.")
        return json.loads(row[0]), [item["id"] for item in json.loads(row[1])]

    def park(self, gate_id: int) -> None:
        self._say("gate park", events.ParkGate(gate=gate_id))

    def proceed(self) -> None:
        self._say("gate proceed", events.Proceed())

    def abandon(self, fleet: str) -> None:
        self._say("abandon", events.Abandon(fleet=fleet))

    def replace(self, fleet: str) -> None:
        self._say("replace", events.Replace(fleet=fleet))

    def stop(self, now: bool = False) -> None:
        """Also restarts a dead conductor, as it takes one to write the report."""
        self._say("stop", events.Stop(now=now))
        restart_conductor(self._ledger)
        self._ledger.await_state(lambda state: state.stopping)

    def resume(self, merged_by_me: bool = False, replace_lost: bool = False) -> bool:
        """Restart a dead conductor, and say whether there was one."""
        refuse_unless_operator(self._ledger, "resume")
        if self._live_state().phase is Phase.HALTED and replace_lost and not merged_by_me:
            raise UserError("No lane is restarted under a halt.", "Add --merged-by-me, or leave out --replace-lost.")
        if merged_by_me:
            self._say("resume --merged-by-me", events.MergedByMe())
        for fleet in self.lost_lanes() if replace_lost else ():
            with suppress(UserError):  # it had said done, or was parked
                self.replace(fleet)
        return restart_conductor(self._ledger)

    def lost_lanes(self) -> list[str]:
        """Running lanes whose panes are gone, as after a reboot."""
        store, director = self.store, self._ledger.director_id()
        statuses = roster(store, get_member(store, director).crew) if director else []
        lost = {status.member.id for status in statuses if status.state == "lost"}
        return [lane.fleet for lane in self._ledger.state().lanes.values() if lane.live and lane.member in lost]

    def await_end_unless_at_work(self) -> bool:
        """After `stop`: wait for the report if no lane is left to finish, and say whether the run has ended."""
        state = self._ledger.await_state(lambda it: it.prepared and any(lane.live for lane in it.lanes.values()))
        return state.phase is Phase.DONE

    def unheard(self) -> bool:
        """Whether the run is live with its conductor dead."""
        return not self._ledger.conductor_pid() and self._ledger.state().phase is not Phase.DONE

    def _say(self, command: str, event: events.Event) -> None:
        ledger = self._ledger
        refuse_unless_operator(ledger, command)
        with ledger.store.transaction():
            self._rehearse(event)
            request = submit(ledger.store, ledger.run, None, type(event).__name__, dump(event))
        deadline = time.monotonic() + _PATIENCE_S
        while ledger.conductor_pid() and time.monotonic() < deadline:
            if await_reply(ledger.store, ledger.run, None, request, LOOK_AGAIN_S):
                return

    def _rehearse(self, event: events.Event) -> None:
        """Try it on a copy of the state, so that a refusal comes at once even with no conductor to give it."""
        state = self._live_state()
        for earlier in unhandled(self._ledger):
            with suppress(UserError):
                step(state, earlier.event, time.time())
        step(state, event, time.time())

    def _live_state(self) -> Run:
        if (state := self._ledger.state()).phase is Phase.DONE:
            raise UserError(f"Run {self.run} has ended.", "Start another with `fleet-command run`.")
        return state
