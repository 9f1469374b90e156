"""What holds on every screen."""

import os
from unittest import mock

import pytest

from app.farewell import standing
from app.screens.dialogs import Reader
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.verify.model import Violation
from tests.support import views
from tests.support.console import AWKWARD, SIZES, assert_snapshot, screen_text, show, staged, until
from widgets import look
from widgets.prose import Prose


def planned(**changes):
    return views.confirming(views.small(), **changes)


def probing(*awaited):
    return planned(phase="select", probes={name: it for name, it in planned().probes.items() if name not in awaited})


async def intends(pilot, *keys):
    pilot.app.intents.clear()
    await pilot.press(*keys)
    await until(pilot, lambda: pilot.app.intents)
    return pilot.app.intents


@pytest.mark.parametrize("size", SIZES)
async def test_snapshots(size):
    async with staged(size=size) as pilot:
        await assert_snapshot(pilot, __file__, "first-frame")
        await show(pilot, probing("lint", "land"))
        await assert_snapshot(pilot, __file__, "select")
        await pilot.press("question_mark")
        await assert_snapshot(pilot, __file__, "help")
        await pilot.press("question_mark")
        await show(pilot, views.running(planned(dry_run=True), phase="done", conductor_pid=None))
        await assert_snapshot(pilot, __file__, "dry-run")


async def test_a_slow_probe_is_skipped_under_the_cursor_or_as_the_only_one_left():
    async with staged(probing("lint", "land")) as pilot:
        await pilot.press("s")
        await until(pilot, "checks has returned")
        assert await intends(pilot, "down", "down", "s") == [mock.call.skip_probe("lint")]
        await show(pilot, probing("land"))
        assert await intends(pilot, "s") == [mock.call.skip_probe("land")]


async def test_the_screen_follows_the_phase_but_waits_for_what_the_operator_has_opened():
    async with staged(probing("lint")) as pilot:
        await pilot.press("question_mark")
        await show(pilot, planned())
        assert "─ Help ─" in screen_text(pilot.app)
        await pilot.press("escape")
        await until(pilot, "a authorize")
        await pilot.press("+")
        await show(pilot, planned(conductor_pid=1))
        await until(pilot, "slots - 4 +")
        await show(pilot, planned(run=8))
        await until(pilot, "slots - 3 +")


async def test_the_screen_does_not_change_under_an_operator_who_is_typing():
    async with staged(probing("lint")) as pilot:
        pilot.app.screen.add_class("-typing")
        await show(pilot, planned())
        assert "Probing the fleets" in screen_text(pilot.app)


async def test_stopping_is_confirmed_and_quitting_stops_nothing():
    async with staged(views.running(planned())) as pilot:
        await pilot.press("S", "enter", "escape")
        assert pilot.app.intents == []
        assert await intends(pilot, "S", "y") == [mock.call.stop(now=False)]
        assert await intends(pilot, "S", "K") == [mock.call.stop(now=True)]
        await pilot.press("q")
    assert (pilot.app.return_code, len(pilot.app.intents)) == (0, 1)


async def test_a_dead_conductor_takes_one_key_and_lost_lanes_are_offered_new_members():
    async with staged(planned()) as pilot:
        await pilot.press("R", "M", "N")
        assert (pilot.app.intents, pilot.app.followed) == ([], [None])
        await show(pilot, planned(conductor_pid=None, error=AWKWARD))
        await until(pilot, "The conductor is not running")
        assert "Error: [/] [red]x ␛[31m" in screen_text(pilot.app)
        assert await intends(pilot, "R") == [mock.call.resume(merged_by_me=False, replace_lost=False)]
        pilot.app.lost_lanes = ["lint"]
        await pilot.press("R")
        await until(pilot, "1 lane has lost its pane: lint")
        assert await intends(pilot, "r") == [mock.call.resume(merged_by_me=False, replace_lost=True)]
        await show(pilot, planned())
        assert "not running" not in screen_text(pilot.app)


async def test_a_halt_shows_its_violations_and_all_are_listed_before_it_is_lifted():
    violations = [Violation(fleet=f"lane-{n}", commits=[], detail="it merged", suspected=n == 2) for n in range(3)]
    async with staged(views.running(planned(), phase="halted", violations=violations)) as pilot:
        await until(pilot, "M I merged it, go on  S stop the run")
        assert "lane-0: it merged" in screen_text(pilot.app)
        await pilot.press("M")
        await until(pilot, "lane-2 (suspected): it merged")
        assert await intends(pilot, "y") == [mock.call.resume(merged_by_me=True)]


async def test_a_halted_run_offers_new_members_only_once_the_halt_is_lifted():
    violations = [Violation(fleet="lint", commits=[], detail="lint put 1 commit on main.")]
    async with staged(views.running(planned(), phase="halted", violations=violations, conductor_pid=None)) as pilot:
        await until(pilot, "\n   lint put 1 commit on main.")
        pilot.app.lost_lanes = ["typos"]
        await pilot.press("R")
        await until(pilot, "No new member can start in a halted run")
        await pilot.press("r", "escape", "M", "y")
        await until(pilot, "resume with new members")
        assert pilot.app.intents == []
        assert await intends(pilot, "r") == [mock.call.resume(merged_by_me=True, replace_lost=True)]


async def test_a_long_text_styles_only_the_rows_in_sight_and_reads_to_its_end():
    words = "\n".join(f"line {number}" for number in range(30_000))
    async with staged(planned()) as pilot:
        with mock.patch.object(look, "strip", wraps=look.strip) as strip:
            await pilot.app.push_screen(Reader("Long", words))
            await until(pilot, "line 1 ")
            await pilot.press("end")
            await until(pilot, "line 29999")
        assert strip.call_count < 1000


async def test_a_dialogs_words_can_be_selected_with_the_mouse():
    async with staged(planned()) as pilot:
        await pilot.app.push_screen(Reader("Path", "first\nsee /a/path here"))
        await until(pilot, "/a/path")
        prose = pilot.app.screen.query_one(Prose)
        await pilot.mouse_down(prose, (4, 1))
        await pilot.hover(prose, (10, 1))
        await pilot.mouse_up(prose, (10, 1))
        assert pilot.app.screen.get_selected_text() == "/a/path"


async def test_the_palette_and_the_footer_run_the_screens_actions():
    async with staged(planned()) as pilot:
        await pilot.press("ctrl+p", *"add a")
        await until(pilot, lambda: "Add a slot" in (shown := screen_text(pilot.app)) and "Quit the" not in shown)
        await pilot.press("enter")
        await until(pilot, "slots - 4 +")
        await pilot.click("KeyBar", offset=(3, 0))
        await until(pilot, "Authorize this plan?")
        await pilot.click("KeyButton")
        await until(pilot, lambda: pilot.app.intents)


async def test_the_theme_is_remembered(store):
    async with staged() as pilot:
        await pilot.press("T")
    async with staged() as pilot:
        assert pilot.app.theme == "fleet-light"


async def test_a_bug_in_a_thread_ends_the_console_and_prints_no_variable(capsys):
    def work():
        secret = "-".join(["hidden", "value"])
        raise ValueError(len(secret))

    with pytest.raises(ValueError, match="12"):
        async with staged() as pilot:
            pilot.app.in_background(work)
            await until(pilot, lambda: pilot.app.return_code)
    printed = capsys.readouterr().err
    assert "ValueError: 12" in printed and "hidden-value" not in printed


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({}, "Run 7 awaits your authorization. Come back to it with:\n  PROGRAM"),
        ({"phase": "halted"}, "Run 7 is halted. Come back to it with:\n  PROGRAM"),
        ({"conductor_pid": None}, "Run 7 has no conductor. Resume it with:\n  PROGRAM resume"),
        ({"phase": "done", "has_report": True}, "Run 7 has ended. Print its report with:\n  PROGRAM report 7"),
    ],
)
def test_quitting_says_how_to_come_back(changes, said, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    repository, program = Repository("/my repo", "/my repo/.git"), os.environ["FLEET_COMMAND"]
    assert standing(repository, planned(**changes)) == said.replace("PROGRAM", f"cd '/my repo' && {program}")
    monkeypatch.setenv("PATH", os.path.dirname(program))
    monkeypatch.setenv("PWD", "/my repo/src")
    assert standing(repository, planned(**changes)) == said.replace("PROGRAM", "fleet-command")


def test_a_run_that_an_error_ended_fails_the_command():
    with pytest.raises(UserError, match="No fleet"):
        standing(Repository("/repo", "/repo/.git"), planned(phase="done", error="No fleet is installed."))


async def test_without_colour_the_focus_and_the_palettes_choice_still_show(monkeypatch):
    def underlined():
        strips = pilot.app.screen._compositor.render_strips()
        return "".join(text for strip in strips for text, style, _ in strip if style and style.underline)

    monkeypatch.setenv("NO_COLOR", "1")
    async with staged(planned()) as pilot:
        await until(pilot, "┏━ Fleets")
        await pilot.press("ctrl+p")
        await until(pilot, lambda: "Add a slot" in underlined())
