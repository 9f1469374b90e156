"""Each dispatch rule: events in, effects out."""

import pytest

from engine.conduct.rules import effects, events
from engine.conduct.rules.showing import lane_states, needs_you
from engine.conduct.rules.state import Lane, Phase, Run
from engine.conduct.rules.step import step
from engine.config.model import Stage
from engine.errors import UserError
from engine.plan.model import Exclusion, Reason
from engine.verify.model import Ending, Violation


class Table:
    """A run whose jobs succeed at once."""

    def __init__(self, *lanes, pool=3, attended=False, deadline=1000):
        self.run = Run(phase=Phase.DISPATCH, pool=pool, deadline=deadline, lanes={it.fleet: it for it in lanes})
        self.now, self.attended, self.effects, self.violations = 0, attended, [], []
        self.members = {lane.fleet: number for number, lane in enumerate(lanes, 1)}
        self.tell(events.Prepared())

    def tell(self, event):
        outcome = step(self.run, event, self.now, lambda: self.attended)
        self.effects += outcome
        for effect in outcome:
            for answer in self.outcomes(effect):
                self.tell(answer)

    def outcomes(self, effect):
        match effect:
            case effects.Launch(fleet=fleet):
                member = self.members[fleet] = self.members[fleet] + 100 * bool(effect.replaces)
                return [events.Launched(fleet=fleet, member=member), events.SaidReady(fleet=fleet, member=member)]
            case effects.BuildAssignment(fleet=fleet):
                return [events.AssignmentBuilt(fleet=fleet, text="{}")]
            case effects.Close(fleet=fleet):
                return [events.Closed(fleet=fleet)]
            case effects.Verify(fleet=fleet):
                verdict = "verified" if self.run.lanes[fleet].ending is Ending.DONE else "rejected"
                return [events.Verified(judgement=events.Judgement(fleet, verdict, "-"))]
            case effects.AuditMerges():
                return [events.Audited(violations=self.violations)]
            case effects.WriteReport():
                return [events.Reported()]
        return []

    def says(self, fleet, kind, **fields):
        self.tell(kind(fleet=fleet, member=self.members[fleet], **fields))

    def asks_slot(self, fleet, number):
        self.says(fleet, events.SlotAsked, request=number, key=str(number), watched=True)

    def of(self, kind):
        return [effect for effect in self.effects if isinstance(effect, kind)]

    @property
    def granted(self):
        return [reply.request for reply in self.of(effects.Reply) if not reply.refusal]

    @property
    def delivered(self):
        return [effect.gate for effect in self.of(effects.DeliverAnswer)]

    @property
    def launched(self):
        return [effect.fleet for effect in self.of(effects.Launch)]

    @property
    def rounds(self):
        return {gate.id: gate.round for gate in self.run.gates}


def lane(fleet, wave=2, concurrency=2, stage=Stage.SWEEP, **more):
    return Lane(fleet, stage, wave, concurrency, **more)


def test_a_waves_lanes_start_together_holding_no_slot():
    table = Table(lane("a"), lane("b", concurrency=1), lane("c", wave=3))
    assert table.of(effects.Launch) == [effects.Launch("a", 2), effects.Launch("b", 1)]
    assert table.run.slots == 0


def test_slots_are_granted_first_come_first_served():
    table = Table(lane("a"), lane("b"), lane("c"), pool=2)
    for number, fleet in enumerate("aacb", 1):
        table.asks_slot(fleet, number)
    table.tell(events.WorkEnded(fleet="a", key="1"))
    assert table.granted == [1, 2, 3]


def test_a_later_request_passes_only_if_it_cannot_starve_the_oldest():
    table = Table(lane("a"), lane("b"), lane("c"), pool=3)
    table.says("a", events.AdmissionAsked, request=1)
    table.says("b", events.AdmissionAsked, request=2)
    table.asks_slot("c", 3)
    assert table.granted == [1, 3]

    table = Table(lane("a"), lane("b"), lane("c"), pool=2)
    table.asks_slot("a", 1)
    table.says("b", events.AdmissionAsked, request=2)
    table.asks_slot("c", 3)
    assert table.granted == [1]
    table.tell(events.WorkEnded(fleet="a", key="1"))
    assert table.granted == [1, 2]


def test_work_uses_a_slot_that_its_lane_already_holds():
    table = Table(lane("a"), lane("b"), pool=2)
    table.says("a", events.AdmissionAsked, request=1)
    table.asks_slot("b", 2)
    for number in (3, 4, 5):
        table.asks_slot("a", number)
    assert table.granted == [1, 3, 4]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (events.GatePresented, {"gate": 9}),
        (events.GatePresented, {"gate": 9, "fork": True}),
        (events.SaidDone, {}),
        (events.Exited, {"detail": "exited"}),
    ],
)
def test_a_gate_parking_the_end_or_death_returns_unused_slots_only(kind, fields):
    table = Table(lane("a"), lane("b"))
    table.says("a", events.AdmissionAsked, request=1)
    table.asks_slot("a", 2)
    table.says("a", kind, **fields)
    assert table.run.slots == 1
    table.tell(events.WorkEnded(fleet="a", key="2"))
    assert table.run.slots == 0


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (events.GatePresented, {"gate": 2}),
        (events.GatePresented, {"gate": 2, "fork": True}),
        (events.AdmissionAsked, {"request": 1}),
        (events.SaidDone, {}),
        (events.Troubled, {"trouble": "is at a dialog"}),
    ],
)
def test_a_round_opens_when_each_lane_of_the_wave_has_come_that_far(kind, fields):
    table = Table(lane("a"), lane("b"))
    table.says("a", events.GatePresented, gate=1)
    assert table.rounds == {1: None}
    table.says("b", kind, **fields)
    assert set(table.rounds.values()) == {1}
    assert len(table.of(effects.Notify)) == 1 + (kind is events.Troubled)


def test_the_operator_may_open_a_round_early_but_not_answer_before_it():
    table = Table(lane("a"), lane("b"))
    table.says("a", events.GatePresented, gate=1)
    with pytest.raises(UserError, match="round has not opened"):
        table.tell(events.AnswerGate(gate=1))
    table.tell(events.OpenRound())
    table.tell(events.AnswerGate(gate=1))
    assert table.delivered == [1]
    with pytest.raises(UserError, match="not open"):
        table.tell(events.AnswerGate(gate=1))


def test_a_later_gate_joins_the_open_round_or_starts_one():
    table = Table(lane("a", concurrency=1), lane("b"))
    table.says("a", events.GatePresented, gate=1)
    table.says("b", events.GatePresented, gate=2)
    table.tell(events.AnswerGate(gate=1))
    table.says("a", events.GatePresented, gate=3)
    assert table.rounds == {2: 1, 3: 1}
    table.tell(events.AnswerGate(gate=2))
    table.tell(events.AnswerGate(gate=3))
    table.says("b", events.GatePresented, gate=4)
    assert table.rounds == {4: 2}


def test_an_answer_goes_out_with_the_slots_unless_it_admits_nothing():
    table = Table(lane("a"), lane("b"), lane("c"), pool=2)
    for gate, fleet in enumerate("abc", 1):
        table.says(fleet, events.GatePresented, gate=gate, admit=fleet != "c")
    for gate in (1, 2, 3):
        table.tell(events.AnswerGate(gate=gate))
    assert table.delivered == [1, 3]
    assert lane_states(table.run) == {"a": "working", "b": "waiting", "c": "working"}


def test_nothing_is_timed_out():
    table = Table(lane("a"), lane("b"))
    table.says("a", events.GatePresented, gate=1)
    table.says("b", events.Troubled, trouble="has been silent")
    table.now = 10**9
    table.tell(events.Event())
    assert lane_states(table.run) == {"a": "at-gate", "b": "starting"}
    assert needs_you(table.run, table.run.lanes["b"]) == "has been silent"


def test_parking_stalls_one_lane_only_and_dependents_run_without_it():
    table = Table(lane("a"), lane("b", wave=3, after=["a"]))
    table.says("a", events.GatePresented, gate=1)
    table.tell(events.ParkGate(gate=1))
    assert table.launched == ["a", "b"]
    assert table.run.lanes["b"].ran_without == ["a"]


@pytest.mark.parametrize("other", [{"partners": ["a"]}, {"stage": Stage.MEASURE}])
def test_a_parked_lanes_answer_is_withheld_and_comes_with_a_fresh_assignment(other):
    table = Table(lane("a"), lane("b", wave=3, **other), lane("c", wave=4))
    table.says("a", events.GatePresented, gate=1, fork=True)
    table.tell(events.AnswerGate(gate=1))
    assert table.delivered == []
    table.says("b", events.SaidDone)
    handed = [it for it in table.effects if isinstance(it, effects.SendAssignment | effects.DeliverAnswer)]
    assert handed[-2:] == [effects.SendAssignment("a", 1, "{}"), effects.DeliverAnswer(1, 2)]
    assert table.launched == ["a", "b"], "the wave that it joined waits for it"
    table.says("a", events.SaidDone)
    assert table.launched == ["a", "b", "c"]


def test_a_parked_lane_can_be_answered_until_the_lander_starts():
    table = Table(lane("a"), lane("land", wave=6, stage=Stage.LAND))
    table.says("a", events.GatePresented, gate=1, fork=True)
    assert table.launched == ["a", "land"]
    assert table.run.lanes["a"].ending is Ending.PARKED
    with pytest.raises(UserError):
        table.tell(events.AnswerGate(gate=1))


@pytest.mark.parametrize("later", [[], [lane("land", wave=6, stage=Stage.LAND)]])
def test_an_open_console_gets_a_last_call(later):
    table = Table(lane("a"), *later, attended=True)
    table.says("a", events.GatePresented, gate=1, fork=True)
    table.attended = False
    table.tell(events.Event())
    assert (table.run.last_call, table.launched) == (True, ["a"])
    table.tell(events.Proceed())
    assert (table.run.phase is Phase.DONE, len(table.launched)) == (not later, 1 + len(later))


def test_the_wall_clock_is_read_only_at_wave_boundaries():
    table = Table(lane("a"), lane("b", wave=3), deadline=10)
    table.now = 11
    table.asks_slot("a", 1)
    assert table.granted == [1]
    table.says("a", events.SaidDone)
    assert table.run.lanes["a"].verdict == "verified"
    assert (table.launched, table.run.lanes["b"].skipped.reason) == (["a"], Reason.WALL_CLOCK)


def test_a_lander_probed_again_runs_only_if_there_is_work():
    table = Table(lane("land", wave=6, stage=Stage.LAND, reprobe=True))
    assert (table.of(effects.Reprobe), table.launched) == ([effects.Reprobe("land")], [])
    table.tell(events.Reprobed(fleet="land", skip=Exclusion(fleet="land", reason=Reason.EMPTY, detail="-")))
    assert (table.run.phase, table.launched) == (Phase.DONE, [])


def test_stop_parks_lanes_that_have_not_begun_and_lets_the_others_finish():
    table = Table(lane("a"), lane("b"), lane("c", wave=3))
    table.asks_slot("a", 1)
    table.says("b", events.GatePresented, gate=1)
    table.tell(events.Stop())
    assert lane_states(table.run) == {"a": "working", "b": "parked", "c": "finished"}
    assert table.run.lanes["c"].skipped.reason is Reason.STOPPED
    table.tell(events.Stop(now=True))
    assert table.run.phase is Phase.DONE


def test_a_violation_halts_the_run_until_the_operator_owns_it():
    table = Table(lane("a"), lane("b"), lane("c", wave=3))
    table.violations = [Violation(fleet="a", commits=["1"], detail="merged")]
    table.says("b", events.GatePresented, gate=1, fork=True)
    table.says("a", events.SaidDone)
    table.tell(events.AnswerGate(gate=1))
    assert (table.run.phase, table.launched, table.delivered) == (Phase.HALTED, ["a", "b"], [])
    table.tell(events.MergedByMe())
    assert table.delivered == [1]
    table.violations = [Violation(fleet="a", commits=["1", "2"], detail="merged more")]
    table.says("b", events.SaidDone)
    assert table.run.phase is Phase.HALTED, "only the commits that it named are exempt"


def test_a_lander_that_merged_before_it_asked_is_not_covered_by_the_tick():
    table = Table(lane("land", wave=6, stage=Stage.LAND))
    table.says("land", events.GatePresented, gate=1)
    table.violations = [Violation(fleet="land", commits=["1"], detail="merged")]
    table.tell(events.AnswerGate(gate=1, items=["branch"]))
    assert (table.run.phase, table.delivered) == (Phase.HALTED, [])


def test_a_replaced_member_is_no_longer_heard():
    table = Table(lane("a"))
    table.says("a", events.GatePresented, gate=1)
    table.tell(events.Replace(fleet="A"))
    table.tell(events.Exited(fleet="a", member=1, detail="lost its pane"))
    assert table.of(effects.WithdrawGate) == [effects.WithdrawGate(1)]
    assert table.of(effects.SendAssignment)[-1].member == 101
    assert table.run.lanes["a"].live


def test_leftover_work_holds_back_a_partner_until_its_lane_is_abandoned():
    table = Table(lane("a", partners=["b"]), lane("b", wave=3))
    table.asks_slot("a", 1)
    table.says("a", events.Exited, detail="exited")
    assert table.launched == ["a"]
    assert "still holds a slot" in needs_you(table.run, table.run.lanes["a"])
    table.tell(events.Abandon(fleet="a"))
    assert table.launched == ["a", "b"]
