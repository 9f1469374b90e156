"""How soon a wave ends, and how soon a freed slot is used again."""

import os
from itertools import pairwise
from pathlib import Path

import psutil

from engine.conduct.steering import Steering
from engine.store.database import Store
from engine.store.home import state_home
from tests.benchmarks.measuring import Row, p95, shown, within
from tests.support.repos import make_repo, write
from tests.support.runs import configure, query, shell_fleet

ITEM_S, SLOTS = 2, 3
DEPTHS = (6, 5, 4, 3, 2, 1)
ITEM = 'date +%s.%N >>"$FLEET_COMMAND_HOME/marks"; sleep "$SECONDS_EACH"; date +%s.%N >>"$FLEET_COMMAND_HOME/marks"'
SLOT_EACH = (
    'begin; gate Go --no-admit --option go; seq {} | xargs -n1 -P "$CONCURRENCY" "$FLEET_COMMAND" lane slot -- sh item'
)
WHOLE = 'begin; gate Go --option go; seq {} | xargs -n1 -P "$CONCURRENCY" sh item'


def play(folder, body, depths, slots, item_s):
    """The moments at which items began and ended."""
    os.environ.update(FLEET_COMMAND_HOME=str(folder / "state"), SECONDS_EACH=str(item_s))
    repo = make_repo(folder / "repo")
    write(repo, {"item": ITEM})
    fleets = {f"s{n}": shell_fleet(f"{body.format(depth)}; fc lane done", depth) for n, depth in enumerate(depths)}
    fleet = configure(repo, fleets, budget={"slots": slots}).start()
    steering = Steering(Store(), fleet.status()["run"])
    for gate in [fleet.gate(name) for name in fleets]:
        steering.answer(gate["id"], "go", [], None)
    psutil.Process(fleet.status()["conductor_pid"]).wait()  # looking at the run would compete with it
    return sorted(map(float, Path(state_home(), "marks").read_text().split()))


def bound(depths):
    """No schedule beats the total work over the pool, or the deepest queue over its sub-cap."""
    return ITEM_S * max(-(-sum(depths) // SLOTS), -(-max(depths) // 2))


def wave_time(scratch):
    one_by_one = ITEM_S * sum(-(-depth // 2) for depth in DEPTHS)
    for name, body, most in (("one slot an item", SLOT_EACH, 1.1), ("whole allocations", WHOLE, 1.25)):
        marks = play(scratch / name, body, DEPTHS, SLOTS, ITEM_S)
        seconds, best = marks[-1] - marks[0], bound(DEPTHS)
        beside = f"bound {best} s; one fleet after another {one_by_one} s, computed"
        measured = f"{shown(seconds)}, {seconds / best:.2f}×"
        yield Row(
            f"A wave of {sum(DEPTHS)} items, {name}", measured, beside, f"≤ {most}× bound", seconds <= most * best
        )


def slot_to_next_lane(scratch):
    """From one item's last act to the next one's first, which includes starting `sh` and `date`."""
    marks = play(scratch, SLOT_EACH, (25, 25, 25), 1, 0.15)
    gaps = [later - earlier for earlier, later in pairwise(marks)][1::2]
    assert query("SELECT count(*) FROM events WHERE kind = 'SlotAsked'") == [(75,)]
    yield within("Slot freed → next lane's work running, p95", p95(gaps), 0.01)


MEASURES = (wave_time, slot_to_next_lane)
