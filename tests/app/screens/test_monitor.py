from unittest import mock
from unittest.mock import call

import pytest
from textual import events

from app.screens import lane as lane_screen
from app.screens.monitor import MonitorScreen
from app.screens.monitor_alerts import terminal_notification
from engine.conduct.view import FeedLine
from tests.support import views
from tests.support.console import AWKWARD, NOW, SIZES, assert_snapshot, screen_text, show, staged, until
from tests.support.live_views import at_work, changed, ended, with_gate, with_lane
from tests.support.mirroring import Lanes
from tests.support.program import wait_until
from tests.support.repos import commit, git, write
from widgets.lane_pane import LanePane


def mirrored(view, lanes, **scripts):
    """`view` with a real terminal for each of these fleets."""
    for fleet, script in scripts.items():
        pane = lanes.start(script)
        view = with_lane(view, fleet, pane=pane.id, pane_mark=pane.mark)
    return changed(view, socket=lanes.socket)


def listed(pilot):
    return [lane.fleet for lane in pilot.app.screen.lanes.items]


def selected(pilot):
    return pilot.app.screen.lanes.current.fleet


@pytest.mark.parametrize("size", SIZES)
async def test_snapshot(size, tmp_path):
    (tmp_path / "log").write_bytes(b"\x1b[32mfiled\x1b[0m 4 TODOs\r\n")
    view = ended(with_gate(at_work(), 1, "typos"), "todos", log=str(tmp_path / "log"), items_done=4, items_approved=4)
    view = with_lane(view, "lint", slots=1, items_done=1, items_approved=3)
    view = mirrored(view, Lanes(), lint="echo Mending src/parser; cat", typos="echo Waiting at the gate; cat")
    async with staged(view, size) as pilot:
        await until(pilot, "Waiting at the gate")
        await assert_snapshot(pilot, __file__, "monitor")


async def test_what_needs_the_operator_sorts_first_and_the_selection_stays():
    async with staged(view := at_work()) as pilot:
        await pilot.press("down")
        await show(pilot, with_lane(view, "typos", needs_you="silent for 10m"))
        assert (listed(pilot)[:3], selected(pilot)) == (["typos", "todos", "lint"], "lint")
        await until(pilot, "! typos needs you: silent for 10m")
        await pilot.press("n")
        assert selected(pilot) == "typos"


async def test_left_alone_the_selection_leaves_a_lane_that_ended(monkeypatch):
    monkeypatch.setattr(lane_screen, "LINGER_S", 0.01)
    async with staged(view := at_work()) as pilot:
        await show(pilot, ended(view, "todos"))
        await until(pilot, lambda: selected(pilot) == "lint")


async def test_each_new_call_rings_once_and_takes_no_key():
    async with staged(view := at_work()) as pilot:
        with mock.patch.object(pilot.app, "bell") as bell, mock.patch.object(pilot.app._driver, "write") as write:
            await pilot.press("m", *"hel")
            for each in (view := with_gate(view, 1, "lint"), changed(view, slots_held=2)):
                await show(pilot, each)
            await pilot.press(*"go")
            await until(pilot, "helgo")
            await until(pilot, "Round 1 is open: lint")
            assert bell.call_count == 1
            await show(pilot, with_lane(view, "typos", needs_you="out of quota"))
            assert [each.args[0] for each in write.call_args_list if "]9;" in each.args[0]] == [
                "\x1b]9;Fleet Command: Round 1 is open: lint\x07",
                "\x1b]9;Fleet Command: typos needs you: out of quota\x07",
            ]


def test_a_terminal_notification_carries_no_control_character(monkeypatch):
    assert terminal_notification("a\x07\x1b]0;b\x9c\n") == "\x1b]9;Fleet Command: a␇␛]0;b\\x9c␊\x07"
    monkeypatch.setenv("TMUX", "/socket,1,0")
    assert terminal_notification("a") == "\x1bPtmux;\x1b\x1b]9;Fleet Command: a\x07\x1b\\"


@pytest.mark.parametrize(("key", "intent"), [("x", call.abandon("todos")), ("r", call.replace("todos"))])
async def test_abandon_and_replace_are_confirmed_and_keep_to_the_lane_that_was_named(key, intent):
    async with staged(view := at_work()) as pilot:
        await pilot.press(key, "enter", "n", key)
        await show(pilot, with_gate(view, 1, "typos"))
        assert pilot.app.intents == []
        await pilot.press("y")
        await until(pilot, lambda: pilot.app.intents == [intent])


async def test_the_last_call_offers_to_answer_or_go_on():
    async with staged(changed(with_gate(at_work(), 1, "lint", parked=True), last_call=True)) as pilot:
        await until(pilot, "Last call for parked lanes: lint")
        await pilot.press("g")
        await until(pilot, "What shall lint take on?")
        await pilot.press("escape", "c", "y")
        await until(pilot, lambda: pilot.app.intents == [call.proceed()])


async def test_a_lanes_terminal_fits_its_pane_through_zoom_and_resize():
    view = mirrored(at_work(), Lanes(), todos="while :; do stty size; sleep .1; done")
    async with staged(view) as pilot:
        await until(pilot, "│24 52 ")
        await pilot.press("enter")
        await until(pilot, "│24 78 ")
        await pilot.resize_terminal(120, 40)
        await until(pilot, "│35 118 ")
        await pilot.press("down")
        await until(pilot, "▸ lint")
        await pilot.press("escape")
        await until(pilot, "Waves")


async def test_keys_typed_into_a_lane_go_nowhere_once_it_has_ended():
    view = mirrored(at_work(), Lanes(), todos="echo ready; cat")
    async with staged(view) as pilot:
        await until(pilot, "ready")
        await pilot.press("i", *"qxy")
        await until(pilot, "qxy")
        await show(pilot, ended(view, "todos"))
        await until(pilot, "keys go nowhere")
        await pilot.press("q", "down", "x", "y", "ctrl+c", "ctrl+p", "tab")
        assert (pilot.app.intents, selected(pilot), pilot.app.return_code) == ([], "todos", None)
        await pilot.press("f12")
        await until(pilot, "Waves")


async def test_64_lanes_page_and_only_those_in_sight_are_resized():
    lanes, view = Lanes(), at_work(views.many(64))
    view = changed(view, lanes=[changed(lane, state="working", started_at=NOW) for lane in view.lanes])
    view = mirrored(view, lanes, checks="echo first; cat", land="echo final; cat")
    async with staged(view, (200, 50)) as pilot:
        await until(pilot, "first")
        assert lanes.tmux("list-panes", "-a", "-F", "#{pane_width}").split() == ["71", "80"]
        await pilot.press("end")
        await until(pilot, "final")


async def test_outside_text_is_shown_as_written(tmp_path):
    fleets = [(views.fleet("[/] [red]日本 ❤️" + "n" * 40), views.queue(1)), (views.fleet("other"), views.queue(1))]
    (tmp_path / "log").write_text(AWKWARD[::-1] + "\x1b]0;title\x07\x1b[2J\n[/] logged \x01")
    view = mirrored(at_work(fleets), Lanes(), other=r"printf '[/] [red 日本 \033]0;x\007\033(0lqk\033(B\n'; cat")
    view = ended(view, view.lanes[0].fleet, reason=AWKWARD, log=str(tmp_path / "log"))
    view = with_lane(view, "other", needs_you=AWKWARD)
    view = changed(view, feed=[FeedLine(id=1, at=NOW, fleet=AWKWARD, text=AWKWARD)])
    async with staged(view, (200, 50)) as pilot:
        for text in ("[/] [red 日本 ┌─┐", "[/] logged ␁", "verified: [/] [red]x ␛[31m␇ 日本語", "[/] [red]日本 ❤️nnn"):
            await until(pilot, text)
        assert "\x1b" not in screen_text(pilot.app)
        await pilot.press("f")
        await until(pilot, "Events, latest first")


async def test_the_diff_holds_committed_and_uncommitted_work(repo, tmp_path):
    base = git(repo, "rev-parse", "HEAD")
    git(repo, "worktree", "add", "-q", "-b", "fleet-todos-work", tmp_path / "lane")
    commit(tmp_path / "lane", {"a.txt": "committed\n"})
    write(tmp_path / "lane", {"b.txt": "untracked\n"})
    places = {"worktree": str(tmp_path / "lane"), "workspace": str(tmp_path / "none"), "branch_prefix": "fleet-todos-"}
    view = with_lane(at_work(), "todos", **places)
    async with staged(changed(view, setup=changed(view.setup, root=str(repo), base=base)), (200, 50)) as pilot:
        await pilot.press("d")
        await until(pilot, "+committed")
        await until(pilot, "+untracked")
        await pilot.press("escape")
        assert isinstance(pilot.app.screen, MonitorScreen)


async def test_the_mouse_selects_and_zooms():
    async with staged(at_work(), (200, 50)) as pilot:
        await pilot.click(offset=(170, 16))
        await until(pilot, "▸ lint")
        await pilot.double_click(offset=(170, 16))
        await until(pilot, lambda: "Waves" not in screen_text(pilot.app))


@pytest.mark.parametrize("key", ["m", "e"])
async def test_a_refused_message_or_command_comes_back_with_its_cause_and_its_words(key):
    async with staged(at_work()) as pilot:  # its members are in no registry
        await pilot.press(key, *"kept", "enter")
        await until(pilot, "no member")
        assert pilot.app.screen.query_one("Input").value == "kept"


async def test_long_names_are_told_apart_by_their_ends():
    fleets = [(views.fleet(f"a-rather-long-fleet-name-{n}"), views.queue(1)) for n in (1, 2)]
    async with staged(at_work(fleets)) as pilot:
        await until(pilot, "● a-rather-long-…ame-2")


async def test_a_paste_goes_to_the_lane_only_while_typing():
    async with staged(mirrored(at_work(), Lanes(), todos="echo ready; cat")) as pilot:
        await until(pilot, "ready")
        pilot.app.post_message(events.Paste("stray"))
        await pilot.press("i")
        pilot.app.post_message(events.Paste("meant"))
        await until(pilot, "║meant")


async def test_a_terminal_whose_program_has_exited_gives_way_to_the_log(tmp_path):
    (tmp_path / "log").write_text("last words\n")
    view = with_lane(mirrored(at_work(), lanes := Lanes(), todos="read go"), "todos", log=str(tmp_path / "log"))
    lanes.tmux("set-option", "-g", "remain-on-exit", "on", ";", "send-keys", "Enter")
    wait_until(lambda: lanes.tmux("display-message", "-p", "#{pane_dead}") == "1")
    async with staged(view) as pilot:
        await until(pilot, "last words")


async def test_a_mirrored_row_takes_its_panes_border_and_background_through_selection_and_theme():
    async with staged(mirrored(at_work(), Lanes(), todos="echo mirrored; cat"), size=(200, 50)) as pilot:
        await until(pilot, "│mirrored")
        pane = next(pane for pane in pilot.app.screen.query(LanePane) if pane.lane.fleet == "todos")
        borders, cells = set(), [(0, 0), (0, 1), (1, 1)]
        for key in ("home", "down", "T"):
            await pilot.press(key)
            await pilot.pause()
            corner, side, text = (pilot.app.screen.get_style_at(*pane.region.offset + at) for at in cells)
            assert (side.color, text.bgcolor) == (corner.color, corner.bgcolor)
            borders.add(corner.color)
        assert len(borders) == 3


async def test_the_events_change_colour_with_the_theme():
    def grounds():
        strips = pilot.app.screen._compositor.render_strips()
        return {style.bgcolor.name for strip in strips for text, style, _ in strip if "gate 1 answered" in text}

    async with staged(at_work()) as pilot:
        await until(pilot, lambda: grounds() == {pilot.app.current_theme.background})
        await pilot.press("T")
        await until(
            pilot, lambda: not pilot.app.current_theme.dark and grounds() == {pilot.app.current_theme.background}
        )
