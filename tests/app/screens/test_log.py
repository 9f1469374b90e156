import pytest

from tests.support.console import SIZES, assert_snapshot, screen_text, staged, until
from tests.support.live_views import at_work, with_lane

NEEDLES = (7, 4000, 4001, 9000)


@pytest.fixture
def log(tmp_path):
    lines = (f"line {n} " + "\x1b[31mNee\x1b[0mdle" * (n in NEEDLES) for n in range(10_000))
    (tmp_path / "log").write_bytes("".join(f"{line}\r\n" for line in lines).encode())
    return tmp_path / "log"


def opened(log, size=(80, 24)):
    return staged(with_lane(at_work(), "todos", log=str(log)), size)


@pytest.mark.parametrize("size", SIZES)
async def test_snapshot(log, size):
    async with opened(log, size) as pilot:
        await pilot.press("slash", *"needle", "enter")
        await until(pilot, "▸line 9000")
        await assert_snapshot(pilot, __file__, "log")


async def test_it_follows_the_end_until_scrolled_back(log):
    async with opened(log) as pilot:
        await pilot.press("l")
        await until(pilot, "line 9999")
        with log.open("a", buffering=1) as growing:
            growing.write("added\n")
            await until(pilot, "added")
            await pilot.press("pageup")
            growing.write("later\n" * 2000)
            await until(pilot, f"{log.stat().st_size / 1000:.1f} kB")
        assert "line 9970" in screen_text(pilot.app)
        await pilot.press("g")
        await until(pilot, "line 0 ")
        await pilot.press("G")
        await until(pilot, "later")
        await pilot.press("escape")
        await until(pilot, "Waves")


async def test_search_visits_every_match_in_both_directions_and_goes_round(log):
    async with opened(log) as pilot:
        await pilot.press("l", "slash", *"needle")
        for key, line in zip(["enter", *"nnnnNN"], (9000, 4001, 4000, 7, 9000, 7, 4000), strict=True):
            await pilot.press(key)
            await until(pilot, f"▸line {line} Needle")
        await pilot.press("slash", *"[/]", "enter")
        await until(pilot, "/[/] · not found")


async def test_a_match_deep_in_a_long_line_is_found(tmp_path):
    (tmp_path / "log").write_text("日本" * 20_000 + "target" + "x" * 50_000)
    async with opened(tmp_path / "log") as pilot:
        await pilot.press("slash", *"target", "enter")
        await until(pilot, "日本target")


async def test_a_missing_log_says_so(tmp_path):
    async with opened(tmp_path / "absent") as pilot:
        await pilot.press("l", "up", "pagedown", "slash", "x", "enter")
        await until(pilot, "It has printed nothing.")
        await until(pilot, "not found")
