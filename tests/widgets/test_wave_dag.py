import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual.content import Content

from engine.config.model import Stage
from tests.support import views
from tests.support.console import assert_snapshot, screen_text, staged, until
from widgets import dag_layout
from widgets.dag_drawing import Drawing


def plan_of(fleets):
    return views.plan_of(
        views.confirming(
            fleets, max_fleets=200, forks={"ci-trust": "degraded"} if fleets[0][0].stage == "trust" else {}
        )
    )


def drawn(layout):
    drawing = Drawing(layout, lambda lane, widest: Content(f" {lane.fleet} "), 30)
    return [line.plain.rstrip() for line in drawing.lines(drawing.width(), lambda *_: Content(), spaced=False)[1:]]


def test_the_edges_are_the_plans():
    fleets = [
        (views.fleet("ci", "trust"), views.queue(1)),
        (views.fleet("bugs", "intake"), views.queue(1)),
        (views.fleet("adr", "decide"), views.queue(1)),
        (views.fleet("lint"), views.queue(1, "src")),
        (views.fleet("fmt"), views.queue(1, "src")),
        (views.fleet("perf", "measure"), views.queue(1)),
        (views.fleet("land", "land"), views.queue(1)),
    ]
    assert drawn(dag_layout.whole(plan_of(fleets))) == [
        " ci ┬▸ bugs ─▸ adr ────────┬▸ land",
        "    ├▸ lint ┄▸ fmt ────────┤",
        "    ╰───────────────▸ perf ╯",
    ]
    assert drawn(dag_layout.whole(plan_of(fleets[1:-1]))) == [
        " bugs ─▸ adr",
        " lint ┄▸ fmt",
        "                perf",
    ]


def test_a_lane_that_waits_for_another_row_is_marked_and_strangers_are_not_joined():
    regions = {"a": "x", "b": "y", "c": "z", "d": "x", "e": "z"}
    sweeps = [(views.fleet(name), views.queue(1, region)) for name, region in regions.items()]
    whole = dag_layout.whole(plan_of([(views.fleet("bugs", "intake"), views.queue(1, "y")), *sweeps]))
    assert drawn(whole) == [" bugs", " a    ┄▸ d", " c    ┄▸ e", "      ┄▸ b"]
    folded = dag_layout.folded(whole, 3, 1, lambda lane: lane.fleet == "b")
    assert not any("─" in line for line in drawn(folded))


@settings(max_examples=60)
@given(
    stages=st.sets(st.sampled_from([stage for stage in Stage if stage is not Stage.SWEEP])),
    regions=st.lists(st.integers(0, 30), min_size=1, max_size=25),
    height=st.integers(2, 8),
    abreast=st.integers(1, 3),
)
def test_folding_draws_or_counts_every_lane_and_keeps_the_urgent_one(stages, regions, height, abreast):
    fleets = [(views.fleet(f"x{stage}", stage), views.queue(1)) for stage in Stage if stage in stages]
    plan = plan_of(fleets + [(views.fleet(f"x{n}"), views.queue(1, f"src/{at}")) for n, at in enumerate(regions)])
    whole = dag_layout.whole(plan)
    assert sorted(re.findall(r"x\w+", "\n".join(drawn(whole)))) == sorted(lane.fleet for lane in plan.lanes)
    urgent = [lane for lane in plan.lanes if lane.stage is Stage.SWEEP][-1]
    lines = drawn(dag_layout.folded(whole, height, abreast, lambda lane: lane is urgent))
    names, hidden = (re.findall(pattern, "\n".join(lines)) for pattern in (r"x\w+", r"\+(\d+) more"))
    assert len(lines) <= height
    assert len(set(names)) + sum(map(int, hidden)) == len(plan.lanes)
    assert urgent.fleet in names or (height - whole.has_spine) * abreast == 1


@pytest.mark.parametrize(("fleets", "size"), [(64, (200, 50)), (200, (80, 24))])
async def test_a_large_plan_folds_and_follows_the_cursor(fleets, size):
    async with staged(views.confirming(views.many(fleets), max_fleets=200), size) as pilot:
        await assert_snapshot(pilot, __file__, f"dag-{fleets}")
        await pilot.press("end", "up", "up")
        await until(pilot, lambda: f"sweep-{fleets - 4} " in screen_text(pilot.app).split("─ Fleets")[0])
