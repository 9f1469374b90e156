"""The console over hand-made views, and text snapshots of its screens.

`TEST_UPDATE_SNAPSHOTS=1 pytest …` rewrites the snapshots, which lie in `snapshots/` beside each test file.
"""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path
from unittest import mock

from app.console import Console
from engine.conduct.options import RunOptions
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from widgets import look

NOW = 1_800_000_000.0
SIZES = [(80, 24), (200, 50)]
AWKWARD = "[/] [red]x \x1b[31m\x07 日本語 👩‍💻 ❤️ $(x) " + "long" * 2500


class StagedConsole(Console):
    """Follows no run: the test calls `show`. Intents land in `intents` as `mock.call`s, unless `refusal` is set."""

    def __init__(self, root):
        super().__init__(Repository(str(root), f"{root}/.git"), None, RunOptions())
        self.intents = []
        self.refusal = None
        self.lost_lanes = []
        self.followed = []

    def follow(self, run):
        self.followed.append(run)

    def steer(self, run, intent):
        from engine.conduct.steering import Steering

        if self.refusal:
            raise UserError(self.refusal)
        steering = mock.create_autospec(Steering, instance=True)
        steering.lost_lanes.return_value = self.lost_lanes
        result = intent(steering)
        self.intents += [call for call in steering.method_calls if call != mock.call.lost_lanes()]
        return result


@asynccontextmanager
async def staged(view=None, size=(80, 24), root="/repo"):
    """A Pilot on a console that shows `view`, with the clock stopped at NOW, in UTC."""
    with mock.patch.object(look, "now", lambda: NOW), mock.patch.object(time, "localtime", time.gmtime):
        async with StagedConsole(root).run_test(size=size, notifications=True) as pilot:
            await show(pilot, view) if view else await pilot.pause()
            yield pilot


async def show(pilot, view):
    pilot.app.show(view)
    await pilot.pause()
    await pilot.pause()


def screen_text(app):
    """What the terminal shows, without colours."""
    return "".join(strip.text.rstrip() + "\n" for strip in app.screen._compositor.render_strips())


async def until(pilot, look_for, timeout=30):
    """Wait until a text is on the screen, or a function gives something truthy."""
    deadline = time.monotonic() + timeout
    while not (look_for() if callable(look_for) else look_for in screen_text(pilot.app)):
        assert time.monotonic() < deadline, f"timed out waiting for {look_for} on:\n{screen_text(pilot.app)}"
        await asyncio.sleep(0.01)


async def assert_snapshot(pilot, test_file, name):
    """The screen comes to match its snapshot; layout may take a few frames."""
    app = pilot.app
    path = Path(test_file).with_name("snapshots") / f"{name}-{app.size.width}x{app.size.height}.txt"
    if os.environ.get("TEST_UPDATE_SNAPSHOTS"):
        await pilot.pause(0.5)
        path.parent.mkdir(exist_ok=True)
        path.write_text(screen_text(app))
    deadline = time.monotonic() + 10
    while screen_text(app) != path.read_text() and time.monotonic() < deadline:
        await pilot.pause(0.02)
    assert screen_text(app) == path.read_text()
