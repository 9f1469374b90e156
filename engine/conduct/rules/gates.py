"""Untouched gates: shown in rounds, and answered or parked by the human alone."""

from engine.conduct.rules import events
from engine.conduct.rules.effects import (
    AuditMerges,
    BuildAssignment,
    DeliverAnswer,
    Effects,
    KeepAnswer,
    Note,
    Notify,
    WithdrawGate,
)
from engine.conduct.rules.order import held_back_by
from engine.conduct.rules.slots import next_ticket, return_unused_slots
from engine.conduct.rules.state import Ask, Gate, Lane, Run
from engine.config.model import Stage
from engine.errors import UserError
from engine.text import count


def gate_presented(run: Run, lane: Lane, event: events.GatePresented) -> Effects:
    gate = Gate(event.gate, lane.fleet, run.wave or 0, event.fork, event.admit)
    run.gates.append(gate)
    lane.engaged = True
    return_unused_slots(lane)
    if event.fork:
        park(lane, gate)
    yield Note(f"parked at fork {gate.id}" if event.fork else f"is at gate {gate.id}", lane.fleet)


def answer_gate(run: Run, event: events.AnswerGate) -> Effects:
    gate = _shown_gate(run, event.gate)
    gate.answered = True
    run.last_call = False
    yield KeepAnswer(event)
    yield Note(f"gate {gate.id} answered", gate.fleet)


def park_gate(run: Run, event: events.ParkGate) -> Effects:
    gate = _shown_gate(run, event.gate)
    park(run.lanes[gate.fleet], gate)
    yield Note(f"parked at gate {gate.id}", gate.fleet)


def open_round_early(run: Run, _: events.OpenRound) -> Effects:
    if all(gate.answered for gate in run.gates):
        raise UserError("No lane is at a gate.")
    yield from _show_new_gates(run)


def open_round_when_the_wave_is_ready(run: Run) -> Effects:
    """A later gate joins the open round, or starts one."""
    if all(gate.round or gate.answered for gate in run.gates):
        return
    if _round_is_open(run) or not any(_could_still_bring_a_gate(lane) for lane in run.lanes.values()):
        yield from _show_new_gates(run)


def park(lane: Lane, gate: Gate) -> None:
    lane.parked = gate.parked = True
    return_unused_slots(lane)


def wants_to_rejoin(run: Run, lane: Lane) -> bool:
    return lane.parked and all(gate.answered for gate in run.gates_of(lane) if gate.parked)


def rejoin_answered_lanes(run: Run) -> Effects:
    """A parked lane's answer is withheld while a partner or a measure lane runs, and comes with a fresh assignment."""
    for lane in run.lanes.values():
        if wants_to_rejoin(run, lane) and not held_back_by(run, lane):
            lane.parked = False
            lane.assignments_owed += 1
            yield BuildAssignment(lane.fleet)
            yield Note(f"joins wave {run.wave}", lane.fleet)


def release_answers(run: Run) -> Effects:
    """An answer that admits its lane goes out with the lane's slots."""
    for gate in [gate for gate in run.gates if gate.answered]:
        lane = run.lanes[gate.fleet]
        if lane.parked or lane.assignments_owed:
            continue
        if lane.stage is Stage.LAND and (run.auditing or not gate.audited):
            yield from audit_before_ticks_count(run, gate)
            continue
        run.gates.remove(gate)
        if gate.admit:
            run.asks.append(Ask(next_ticket(run), lane.fleet, gate=gate.id))
        else:
            lane.begun = True
            yield DeliverAnswer(gate.id, lane.concurrency)


def audit_before_ticks_count(run: Run, gate: Gate) -> Effects:
    """Or a lander could merge first, ask afterwards, and have the tick cover it."""
    if not run.auditing:
        run.auditing = gate.audited = True
        yield AuditMerges()


def withdraw_gates(run: Run, lane: Lane) -> Effects:
    for gate in run.gates_of(lane):
        run.gates.remove(gate)
        yield WithdrawGate(gate.id)
    lane.parked = False


def _could_still_bring_a_gate(lane: Lane) -> bool:
    return lane.live and not (lane.engaged or lane.trouble or lane.asked)


def _round_is_open(run: Run) -> bool:
    return any(gate.round and not gate.answered and not gate.parked for gate in run.gates)


def _show_new_gates(run: Run) -> Effects:
    new = [gate for gate in run.gates if not gate.round and not gate.answered]
    if new and not _round_is_open(run):
        run.rounds += 1
        notice = f"Round {run.rounds} is open: {count(len(new), 'gate')}"
        yield Note(notice)
        yield Notify(notice)
    for gate in new:
        gate.round = run.rounds


def _shown_gate(run: Run, gate_id: int) -> Gate:
    gate = next((gate for gate in run.gates if gate.id == gate_id and not gate.answered), None)
    if not gate:
        raise UserError(f"Gate {gate_id} is not open: it was answered, or its lane has ended.")
    if not gate.round and not gate.parked:
        raise UserError(f"Gate {gate_id}'s round has not opened.", "Wait for the wave, or use `gate open`.")
    return gate
