"""A seeded world for the pure rules: unruly lanes, an erratic operator, jobs in any order, and crashes."""

from dataclasses import dataclass, field
from functools import partial
from itertools import count
from random import Random

from engine.conduct.ledger import dump, load
from engine.conduct.rules import effects, events
from engine.conduct.rules.state import Phase, Run
from engine.conduct.rules.step import step
from engine.errors import UserError
from engine.plan.model import Exclusion, Reason
from engine.verify.model import Violation
from tests.support.simulated_laws import Laws, require
from tests.support.simulated_plans import random_plan

DEEDS = ["gate"] * 5 + ["slot"] * 6 + ["admit", "admit", "release", "fork", "record", "trouble", "write"]
ENDINGS = ["done"] * 8 + ["exit", "hang"]


@dataclass
class Process:
    """A lane as it really is."""

    fleet: str
    allocation: int
    member: int = 0
    deeds: list = field(default_factory=list)
    alive: bool = False
    blocked_on: int | None = None
    admitted: bool = False
    parked: bool = False
    work: dict = field(default_factory=dict)

    @property
    def in_flight(self):
        return bool(self.work) or (self.alive and not self.parked)


class World:
    def __init__(self, seed):
        self.random, self.ids, self.now = Random(seed), count(1), 0.0
        roster, choices, plan = random_plan(self.random)
        self.laws, self.run = Laws(roster, plan), Run(phase=Phase.CONFIRM, any_installed=True)
        self.lanes = {lane.fleet: Process(lane.fleet, lane.concurrency) for lane in plan.lanes}
        self.jobs, self.asked, self.gates, self.settled, self.seen = [], {}, {}, set(), set()
        self.attended = self.random.random() < 0.5
        self.tell(events.Authorize(choices=choices, plan=plan))

    def play(self):
        """To the run's end. The operator abandons lanes only once nothing else can happen, and only hung ones."""
        for _ in range(5000):
            if self.run.phase is Phase.DONE:
                return self.seen
            self.now += self.random.random()
            if self.random.random() < 0.03:
                self.mischief()
            elif moves := self.moves() or self.abandonments():
                self.random.choice(moves)()
            else:
                break
        return require(False, "the run never ends")

    def moves(self):
        moves = [partial(self.do, job) for job in self.jobs]
        for lane in self.lanes.values():
            moves += [partial(self.end_work, lane, key) for key in lane.work]
            if lane.alive and lane.deeds[0] != "hang" and not lane.blocked_on:
                moves.append(partial(self.act, lane))
        shown = [gate for gate in self.run.gates if gate.round and not gate.answered and not gate.parked]
        moves += [partial(self.answer_or_park, gate.id) for gate in shown]
        if self.run.last_call:
            moves.append(partial(self.tell, events.Proceed()))
        if self.run.phase is Phase.HALTED and not self.run.reporting:
            moves.append(partial(self.tell, self.random.choice([events.MergedByMe(), events.Stop()])))
        return moves

    def abandonments(self):
        hung = [lane for lane in self.lanes.values() if lane.alive and lane.deeds[0] == "hang" and not lane.parked]
        return [partial(self.tell, events.Abandon(fleet=lane.fleet)) for lane in hung]

    def mischief(self):
        lane = self.random.choice([*self.lanes.values(), Process("nobody", 1)])
        gate = self.random.choice([*self.gates, 0])
        match self.random.choice(["crash", "crash", "open", "answer", "answer", "answer", "kill", "replace", "rare"]):
            case "crash":
                self.run = load(Run, dump(self.run))
            case "open":
                self.tell(events.OpenRound())
            case "answer":
                self.tell(events.AnswerGate(gate=gate))
            case "kill" if lane.alive:
                lane.deeds, lane.blocked_on = ["exit"], None
            case "replace":
                self.tell(events.Replace(fleet=lane.fleet))
            case "rare":
                stop = events.Stop(now=self.random.random() < 0.5)
                self.tell(self.random.choice([stop, events.Abandon(fleet=lane.fleet), events.Proceed()]))

    def answer_or_park(self, gate):
        self.tell(events.ParkGate(gate=gate) if self.random.random() < 0.2 else events.AnswerGate(gate=gate))

    def act(self, lane):
        deed, who, number = lane.deeds.pop(0), {"fleet": lane.fleet, "member": lane.member}, next(self.ids)
        if deed in ("gate", "fork"):
            admit, lane.admitted = self.random.random() < 0.7, False
            self.gates[number] = (lane, admit)
            lane.blocked_on = number if self.random.random() < 0.9 else None
            self.tell(events.GatePresented(**who, gate=number, fork=deed == "fork", admit=admit))
        elif deed == "admit":
            self.asked[number], lane.blocked_on = (lane, None), number
            self.tell(events.AdmissionAsked(**who, request=number))
        elif deed == "slot":
            watched = self.random.random() < 0.7
            self.asked[number], lane.blocked_on = (lane, watched), number if self.random.random() < 0.5 else None
            self.tell(events.SlotAsked(**who, request=number, key=str(number), watched=watched))
        elif deed == "merge":
            self.laws.merged.add(lane.fleet)
        else:
            lane.admitted &= deed not in ("release", "done", "exit")
            lane.alive = deed not in ("done", "exit")
            self.tell(self.simple_event(deed, who))

    def simple_event(self, deed, who):
        return {
            "ready": events.SaidReady(**who),
            "release": events.Released(**who),
            "record": events.Recorded(**who, item="a", status="done", done=True),
            "trouble": events.Troubled(**who, trouble=self.random.choice(["is silent", None])),
            "write": events.WroteToDirector(**who, text="Please run this."),
            "done": events.SaidDone(**who),
            "exit": events.Exited(**who, detail="exited"),
        }[deed]

    def end_work(self, lane, key):
        del lane.work[key]
        self.tell(events.WorkEnded(fleet=lane.fleet, key=key))

    def do(self, job):
        self.jobs.remove(job)
        lane = self.lanes.get(getattr(job, "fleet", None))
        match job:
            case effects.Prepare():
                self.tell(events.Prepared())
            case effects.Reprobe():
                empty = Exclusion(fleet=job.fleet, reason=Reason.EMPTY, detail="empty")
                self.tell(events.Reprobed(fleet=job.fleet, skip=self.random.choice([None, None, empty])))
            case effects.Launch():
                self.launch(lane)
            case effects.BuildAssignment():
                self.tell(events.AssignmentBuilt(fleet=job.fleet, text="{}"))
            case effects.Close():
                self.close(lane)
                self.tell(events.Closed(fleet=job.fleet))
            case effects.Verify():
                self.settled.add(job.fleet)
                judgement = events.Judgement(job.fleet, "verified", "-")
                self.tell(events.Verified(judgement=judgement, violations=self.audit({job.fleet})))
            case effects.AuditMerges():
                self.tell(events.Audited(violations=self.audit(self.lanes)))
            case effects.WriteReport():
                self.laws.reported(self.run)
                self.tell(events.Reported())

    def launch(self, lane):
        if self.random.random() < 0.04:
            return self.tell(events.Launched(fleet=lane.fleet, member=None, failure="setup failed"))
        deeds = self.random.choices(DEEDS, k=self.random.randint(0, 6)) + ["merge"] * (self.random.random() < 0.04)
        lane.deeds = ["ready", *self.random.sample(deeds, len(deeds)), self.random.choice(ENDINGS)]
        lane.member, lane.alive, lane.blocked_on = next(self.ids), True, None
        return self.tell(events.Launched(fleet=lane.fleet, member=lane.member))

    def close(self, lane):
        """Work that its host ran goes with the pane; other work may outlive it."""
        lane.alive = lane.admitted = False
        lane.work = {key: watched for key, watched in lane.work.items() if watched}

    def audit(self, fleets):
        found = self.laws.merged.intersection(fleets)
        self.laws.halted |= bool(found - self.laws.noticed)
        self.laws.noticed |= found
        return [Violation(fleet=fleet, commits=[fleet], detail="merged") for fleet in sorted(found)]

    def tell(self, event):
        try:
            outcome = step(self.run, event, self.now, lambda: self.attended)
        except UserError:
            return
        self.seen.add(type(event).__name__)
        self.heard(event)
        self.settled |= {fleet for fleet, lane in self.run.lanes.items() if lane.skipped}
        for effect in outcome:
            self.perform(effect)
        self.laws.one_global_budget(self.lanes.values())
        self.laws.serialized_pairs_stay_apart(self.lanes.values())

    def heard(self, event):
        match event:
            case events.AnswerGate():
                self.laws.answered.add(event.gate)
            case events.ParkGate() | events.GatePresented(fork=True):
                lane = self.gates[event.gate][0]
                lane.parked, lane.admitted = True, False
                self.settled.add(lane.fleet)
            case events.MergedByMe():
                self.laws.halted = False
            case events.Abandon():
                self.lanes[event.fleet].work.clear()
            case events.Replace():
                self.close(self.lanes[event.fleet])

    def perform(self, effect):
        match effect:
            case effects.Reply():
                lane, watched = self.asked.pop(effect.request)
                self.unblock(lane, effect.request)
                if not effect.refusal:
                    self.laws.granted()
                    lane.parked = False
                    lane.admitted |= watched is None
                    lane.work |= {} if watched is None else {str(effect.request): watched}
            case effects.DeliverAnswer():
                self.laws.answer_delivered(effect.gate)
                lane, admit = self.gates.pop(effect.gate)
                lane.admitted, lane.parked = lane.admitted or admit, False
                self.unblock(lane, effect.gate)
            case effects.WithdrawGate():
                self.unblock(self.gates.pop(effect.gate)[0], effect.gate)
            case effects.Close():
                self.lanes[effect.fleet].alive = self.lanes[effect.fleet].admitted = False
            case effects.Launch():
                self.laws.launched(effect, self.settled)
        if isinstance(effect, effects.Job) and not isinstance(effect, effects.Notify):
            self.jobs.append(effect)

    def unblock(self, lane, number):
        if lane.blocked_on == number:
            lane.blocked_on = None
