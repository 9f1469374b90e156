import pytest

from engine.conduct.rules import effects, gates, halting, lanes, order, slots, step, waves
from engine.conduct.rules.state import Progress
from tests.support.simulated_laws import Broken
from tests.support.simulation import World

SEEDS = 3000
BATCH = 750


@pytest.mark.parametrize("first", range(0, SEEDS, BATCH))
def test_the_laws_hold_and_every_run_ends(first):
    seen = set()
    for seed in range(first, first + BATCH):
        try:
            seen |= World(seed).play()
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
    exercised = {kind.__name__ for kind in (*step.ON_EVENT, *step.ON_LANE_EVENT)}
    assert exercised - seen == {"Began", "SkipProbe", "Probed", "Overstepped", "Filed"}


def answer_every_gate(run):
    for gate in run.gates:
        gate.answered = True
    yield from ()


def launch_with_the_default(lane, replaces=None):
    lane.move(Progress.LAUNCHING)
    yield effects.Launch(lane.fleet, 2, replaces)


def nothing(*_):
    yield from ()


BREAKS = {
    "budget: pool": (slots, "slots_needed", lambda lane, ask: 0),
    "budget: allocation": (slots, "exceeds_allocation", lambda lane, ask: False),
    "budget: launched without its allocation": (waves, "launch", launch_with_the_default),
    "order: before its dependency": (waves, "wave_has_ended", lambda run: True),
    "order: serialized pair": (order, "must_run_apart", lambda one, other: "measure" in (one.stage, other.stage)),
    "order: measure alone": (order, "must_run_apart", lambda one, other: other.fleet in one.partners),
    "gates: answered by nobody": (gates, "open_round_when_the_wave_is_ready", answer_every_gate),
    "never merge": (lanes, "halt_on", nothing),
    "the run never ends": (lanes, "withdraw_gates", nothing),
    "budget: a slot leaked": (lanes, "return_unused_slots", lambda lane: None),
}


@pytest.mark.parametrize("law", BREAKS)
def test_a_broken_law_is_caught(law, monkeypatch):
    monkeypatch.setattr(*BREAKS[law])
    if law == "never merge":
        monkeypatch.setattr(halting, "halt_on", nothing)

    def caught(seed):
        try:
            World(seed).play()
        except Broken as broken:
            return law in str(broken)
        return False

    assert any(map(caught, range(SEEDS)))
