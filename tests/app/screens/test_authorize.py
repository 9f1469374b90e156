from unittest import mock

import pytest

from engine.config.model import Budget
from engine.plan.model import Choices, Probe, QueueItem
from tests.support import views
from tests.support.console import AWKWARD, SIZES, assert_snapshot, screen_text, staged, until


def family(**options):
    return views.confirming(views.family(), **{"max_fleets": 13, "forks": {"ci-trust": "degraded"}} | options)


async def authorized(pilot):
    await pilot.press("a", "y")
    await until(pilot, lambda: pilot.app.intents)
    (intent,) = pilot.app.intents
    return intent.args[0]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("name", "view"),
    [("small", lambda: views.confirming(views.small())), ("family", lambda: family(behind=3))],
)
async def test_snapshot(name, view, size):
    async with staged(view(), size) as pilot:
        await assert_snapshot(pilot, __file__, f"authorize-{name}")


async def test_two_keys_accept_the_recommended_plan_and_send_no_default_as_an_answer():
    async with staged(views.confirming(views.family())) as pilot:
        await until(pilot, "1 of 13 scheduled")  # previews the recommendation: the trust fleet alone
        await pilot.press("a", "enter", "n")
        assert pilot.app.intents == []
        assert await authorized(pilot) == Choices()


async def test_a_trim_lifts_a_deferral_and_says_what_moved():
    async with staged(views.confirming(views.small())) as pilot:
        await pilot.press("down", "down", "space")
        await until(pilot, "format moves to wave 2; lint is out (trimmed)")
        assert "*format" in screen_text(pilot.app)
        await pilot.press("space")
        await until(pilot, "format moves to wave 3")
        await pilot.press("down", "space")
        assert (await authorized(pilot)).trims == ["format"]


async def test_the_budget_is_tuned_within_its_limits_by_keys_and_by_mouse():
    async with staged(views.confirming(views.small())) as pilot:
        await pilot.press("+", "+")
        await until(pilot, "That is the most")
        await pilot.press("left", "left", "right", "[", "[", "]", ">", "<", "<")
        await until(pilot, "slots - 3 +   fleets [ 7 ]   wall clock < 6h >")
        await pilot.click(".one-line", offset=(7, 0))
        await until(pilot, "slots - 2 +")
        assert (await authorized(pilot)).budget == Budget(slots=2, max_fleets=7, wall_clock_s=6 * 3600)


async def test_forks_are_answered_in_place_or_from_their_explanation():
    async with staged(views.confirming(views.family(), max_fleets=13)) as pilot:
        await pilot.press("f", "right")
        await until(pilot, "13 of 13 scheduled")
        await pilot.press("down", "enter")
        await until(pilot, "leave it out")
        await pilot.press("2")
        await until(pilot, "12 of 13 scheduled")
        assert (await authorized(pilot)).forks == {"ci-trust": "degraded", "depth:ideate-fleet": "skip"}


async def test_space_schedules_a_fleet_of_unknown_depth_and_undo_takes_all_back():
    fleets = [(views.fleet("blind"), Probe(status="unprobed")), (views.fleet("empty"), Probe(depth=0))]
    async with staged(views.confirming(fleets)) as pilot:
        await until(pilot, "No lane is scheduled")
        await pilot.press("space")
        await until(pilot, "blind joins wave 2")
        await pilot.press("down", "space")
        await until(pilot, "empty is out")
        await pilot.press("+", "u")
        assert await authorized(pilot) == Choices()


async def test_a_plan_over_the_cap_shows_the_arithmetic_and_cannot_be_authorized():
    async with staged(family(max_fleets=5)) as pilot:
        await until(pilot, "Over the cap: 1 trust")
        await pilot.press("a", "y", "escape")
        assert pilot.app.intents == []
        await pilot.press("]")
        assert (await authorized(pilot)).budget.max_fleets == 6


async def test_enter_shows_the_queue_or_the_failure_and_w_every_warning():
    async with staged(views.confirming(views.small(), behind=2)) as pilot:
        await pilot.press("down", "enter")
        await until(pilot, "Mend part 4")
        await pilot.press("escape", "end", "up", "enter")
        await until(pilot, "scanner: no such rule")
        await pilot.press("escape", "w")
        await until(pilot, "─ Warnings ─")
        assert "main is 2 commits behind" in screen_text(pilot.app)


async def test_a_refusal_is_shown_and_the_choices_are_kept():
    async with staged(views.confirming(views.small())) as pilot:
        pilot.app.refusal = "Not from [/] a lane."
        await pilot.press("+", "a", "y")
        await until(pilot, "Not from [/] a lane.")
        pilot.app.refusal = None
        await authorized(pilot)
        assert pilot.app.intents == [mock.call.authorize(Choices(budget=Budget(slots=4)))]


@pytest.mark.parametrize("size", SIZES)
async def test_outside_text_shows_as_written(size):
    items = [QueueItem(id=AWKWARD, paths=[AWKWARD])]
    fleets = [
        (views.fleet(AWKWARD, "trust", ["filings"], description=AWKWARD), Probe(depth=1, items=items)),
        *(
            (views.fleet(name, generates={AWKWARD: "x"}), Probe(depth=1, items=items))
            for name in ("[/]", "[red", "日本")
        ),
        (views.fleet("failed"), Probe(status="failed", detail=AWKWARD)),
    ]
    async with staged(views.confirming(fleets), size) as pilot:
        for keys in (["enter"], ["escape", "f", "enter"], ["escape", "a"]):
            await pilot.press(*keys)
            await until(pilot, "[/] [red]x ␛[31m␇ 日本語")
        await pilot.press("n", "f", "down", "space")
        await until(pilot, "[/] is out (trimmed)")
        assert "\x1b" not in screen_text(pilot.app)


async def test_a_resize_changes_the_layout_to_that_of_the_new_size():
    async with staged(views.confirming(views.small())) as pilot:
        for size in reversed(SIZES):
            await pilot.resize_terminal(*size)
            await assert_snapshot(pilot, __file__, "authorize-small")
        await pilot.resize_terminal(20, 6)
        await pilot.press("down", "space", "a")
        await until(pilot, "─ Authorize")


async def test_a_question_too_long_for_its_row_is_put_in_brief_and_read_whole_on_enter():
    async with staged(family()) as pilot:
        await until(pilot, "CI is red. How should the run go on?")
        await pilot.press("f", "enter")
        await until(pilot, "CI is red (test_login, flaky test_sync).")
