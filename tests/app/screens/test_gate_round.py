from unittest import mock
from unittest.mock import call

import pytest
from textual import events

from app.screens.gate_round import GateRoundScreen
from app.screens.monitor import MonitorScreen
from engine.conduct.view import GateItem
from tests.support.console import AWKWARD, SIZES, assert_snapshot, screen_text, show, staged, until
from tests.support.live_views import at_work, changed, ended, items, with_gate
from tests.support.repos import commit, git

ALL = ["item-1", "item-2", "item-3"]


def a_round(**first):
    return with_gate(with_gate(at_work(), 1, "lint", **first), 2, "typos")


def burst(app, *keys):
    """Keys that arrive in one read, as over a slow link."""
    for key in keys:
        app.post_message(events.Key(key, {"space": " ", "enter": "\r"}.get(key, key if len(key) == 1 else None)))


async def said(pilot, *intents):
    await until(pilot, lambda: len(pilot.app.intents) >= len(intents))
    assert sorted(pilot.app.intents, key=str) == sorted(intents, key=str)


@pytest.mark.parametrize("size", SIZES)
async def test_snapshot(size):
    view = with_gate(
        a_round(text="Three findings.\n\n" + "  src/a.py:1  unused import\n" * 60), 3, "todos", parked=True
    )
    async with staged(view, size) as pilot:
        await pilot.press("g", "1", "down", "down", "space")
        await assert_snapshot(pilot, __file__, "gate-round")


async def test_a_round_is_answered_and_parked_in_a_few_keys_and_then_closes():
    async with staged(a_round()) as pilot:
        await pilot.press("g", "1", "a", "enter")
        await until(pilot, "What shall typos take on?")
        await pilot.press("p")
        await said(pilot, call.answer(1, "approve", ALL, None), call.park(2))
        await until(pilot, lambda: isinstance(pilot.app.screen, MonitorScreen))


async def test_choices_can_be_undone_and_text_is_sent_as_typed():
    async with staged(a_round()) as pilot:
        await pilot.press("g", "1", "2", "a", "a", "end", "space", "t", *"p q1", "ctrl+j", "S", "left", "a", "enter")
        await said(pilot, call.answer(1, "skip", ["item-3"], "p q1\naS"))


async def test_a_burst_of_keys_takes_effect_in_order():
    async with staged(a_round()) as pilot:
        burst(pilot.app, "g", "1", "down", "down", "space", "t", *"pap", "enter")
        await said(pilot, call.answer(1, "approve", ["item-1"], "pap"))


@pytest.mark.parametrize(
    ("gate", "keys", "gap", "option"),
    [
        ({}, [], "No option is chosen. No item is ticked.", None),
        ({}, ["2"], "No item is ticked.", "skip"),
        ({"options": [], "items": []}, ["t", "space"], "The answer is empty.", None),
    ],
)
async def test_an_answer_with_a_gap_needs_a_deliberate_yes(gate, keys, gap, option):
    async with staged(a_round(**gate)) as pilot:
        await pilot.press("g", *keys, "enter", "enter", "space")
        await until(pilot, gap)
        await pilot.press("n")
        assert pilot.app.intents == []
        await pilot.press("enter", "y")
        await said(pilot, call.answer(1, option, [], None))


async def test_a_draft_survives_other_gates_leaving_the_screen_and_updates():
    async with staged(view := a_round()) as pilot:
        await pilot.press("g", "2", "a", "t", *"why", "escape", "right")
        await until(pilot, "nothing chosen")
        await pilot.press("escape", "g", "t", "end")
        await show(pilot, with_gate(view, 3, "todos"))
        await pilot.press(*" not", "enter")
        await said(pilot, call.answer(1, "skip", ALL, "why not"))


async def test_a_refused_answer_comes_back_with_its_draft():
    async with staged(with_gate(at_work(), 1, "lint")) as pilot:
        pilot.app.refusal = "The database is locked."
        await pilot.press("g", "1", "a", "enter")
        await until(pilot, "The database is locked.")
        pilot.app.refusal = None
        await pilot.press("enter")
        await said(pilot, call.answer(1, "approve", ALL, None))


async def test_keys_meant_for_a_gate_that_closed_do_not_land_on_the_next():
    async with staged(view := a_round()) as pilot:
        await pilot.press("g", "t")
        await show(pilot, changed(ended(view, "lint"), gates=view.gates[1:]))
        await pilot.press("p", "1", "a")
        await until(pilot, "This gate has closed")
        await pilot.press("escape")
        await until(pilot, "nothing chosen")
        assert pilot.app.intents == []


async def test_a_parked_gate_can_be_answered():
    async with staged(a_round(parked=True, kind="fork", round=None)) as pilot:
        await pilot.press("g")
        await until(pilot, "What shall typos take on?")
        await pilot.press("right")
        await until(pilot, "fork 1 · wave 2 · allocation 2 slots · ‖ parked")
        await pilot.press("p", "1", "a", "enter")
        await said(pilot, call.answer(1, "approve", ALL, None))
        assert isinstance(pilot.app.screen, GateRoundScreen)


async def test_opening_the_round_early_leads_to_its_gate():
    async with staged(with_gate(at_work(), 1, "lint", round=None)) as pilot:
        await until(pilot, "open it now")
        await pilot.press("o", "enter", "p")
        await show(pilot, with_gate(at_work(), 1, "lint"))
        await until(pilot, "What shall lint take on?")
        await said(pilot, call.open_round())


async def test_a_long_text_pages_to_its_end_and_500_items_are_workable():
    async with staged(a_round(text="line\n" * 25 + "the last word", items=items(500))) as pilot:
        await pilot.press("g")
        await until(pilot, "more lines")
        await pilot.press(*"ffff", "a", "end", "space")
        await until(pilot, "the last word")
        await until(pilot, "[ ] item-500")
        await pilot.press("1", "enter")
        await said(pilot, call.answer(1, "approve", [f"item-{n}" for n in range(1, 500)], None))


async def test_outside_text_is_shown_as_written_and_sent_back_unchanged():
    gate = {"text": AWKWARD + "END", "options": [AWKWARD], "items": [GateItem(id=AWKWARD, label=AWKWARD)]}
    async with staged(a_round(**gate)) as pilot:
        await pilot.press("g", "1", "a")
        await until(pilot, "│ [/] [red]x ␛[31m␇ 日本語 👩‍💻 ❤️ $(x)")
        assert "\x1b" not in screen_text(pilot.app)
        await pilot.press("tab", "tab", "end")
        await until(pilot, "longEND")
        await pilot.press("v")
        await until(pilot, "Option")
        await pilot.press("escape", "enter")
        await said(pilot, call.answer(1, AWKWARD, [AWKWARD], None))


async def test_an_item_with_a_commit_opens_its_diff(repo):
    base = git(repo, "rev-parse", "HEAD")
    pinned = commit(repo, {"new.txt": "pinned words\n"})
    view = a_round(options=[], items=[GateItem(id="work", label="Mended", commit=pinned)])
    async with staged(changed(view, setup=changed(view.setup, root=str(repo), base=base))) as pilot:
        await pilot.press("g", "d")
        await until(pilot, "+pinned words")


async def test_the_mouse_picks_a_gate_and_ticks():
    async with staged(a_round()) as pilot:
        await pilot.press("g")
        await pilot.click("GateTabs", offset=(26, 0))
        await pilot.click("Choices", offset=(3, 1))
        await pilot.click("Choices", offset=(3, 3))
        await pilot.press("enter")
        await said(pilot, call.answer(2, "skip", ["item-2"], None))


async def test_pasted_text_keeps_its_lines():
    async with staged(a_round(options=[], items=[])) as pilot:
        await pilot.press("g", "t")
        pilot.app.post_message(events.Paste("one\rtwo\x1b"))
        await until(pilot, "two␛")
        await pilot.press("enter")
        await said(pilot, call.answer(1, None, [], "one\ntwo␛"))


async def test_the_words_take_the_room_that_few_choices_leave():
    text = "\n".join(f"line {number}." for number in range(1, 15))
    async with staged(a_round(text=text, options=[], items=items(1))) as pilot:
        await pilot.press("g")
        await until(pilot, "line 14.")
        assert "Mend part 1" in screen_text(pilot.app)


async def test_the_words_are_in_the_first_frame_that_shows_the_gate():
    async with staged(a_round()) as pilot:
        frames = []
        with mock.patch.object(pilot.app, "_display", lambda *_: frames.append(screen_text(pilot.app))):
            await pilot.press("g")
            await until(pilot, lambda: any("What shall" in frame for frame in frames))
        assert all("What shall" in frame for frame in frames if "Your answer" in frame)


async def test_after_a_round_the_monitor_shows_live_work_and_not_a_lane_that_has_ended():
    async with staged(view := at_work()) as pilot:
        await show(pilot, with_gate(ended(view, "todos"), 1, "lint"))
        lanes = pilot.app.screen.lanes
        assert lanes.current.fleet == "todos"
        await pilot.press("g", "escape")
        await until(pilot, lambda: lanes.current.fleet == "lint")
