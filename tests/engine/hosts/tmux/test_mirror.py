import asyncio
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from engine.hosts.tmux.command import OwnedPane
from engine.hosts.tmux.control import connect, quoted
from engine.hosts.tmux.mirror import Mirror, Wanted
from engine.hosts.tmux.panes import seconds_since_keys
from tests.support.mirroring import Lanes, keeps_flooding, until
from tests.support.program import wait_until

SIZE = Wanted(60, 12)
VIEWER = """
import asyncio, sys
from engine.hosts.tmux.command import OwnedPane
from engine.hosts.tmux.mirror import Mirror, Wanted

async def main():
    pane = OwnedPane(*sys.argv[2:])
    mirror = Mirror(pane.socket, lambda _, frame: print(frame.lines[0], file=seen, flush=True))
    mirror.watch({pane: Wanted(60, 12)})
    await mirror.run()

seen = open(sys.argv[1], "w")
asyncio.run(main())
"""


@pytest.fixture
def lanes():
    return Lanes()


class Seen(dict):
    def text(self, pane):
        return "\n".join(self[pane].lines) if pane in self else ""

    async def shows(self, pane, text):
        await until(lambda: text in self.text(pane), lambda: f"{text!r} in {self.text(pane)!r}")


@asynccontextmanager
async def mirroring(lanes, *panes):
    seen = Seen()
    mirror = Mirror(lanes.socket, seen.__setitem__)
    mirror.watch(dict.fromkeys(panes, SIZE))
    running = asyncio.create_task(mirror.run())
    try:
        yield mirror, seen
    finally:
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running


async def test_a_pane_is_shown_in_colour_at_the_wanted_size_and_followed(lanes):
    pane = lanes.start(r"printf '\033[31mred\033[0m\n'; read go; while :; do stty size; sleep .2; done")
    async with mirroring(lanes, pane) as (mirror, seen):
        await seen.shows(pane, "\x1b[31mred")
        assert (len(seen[pane].lines), seen[pane].cursor) == (12, (0, 1))
        mirror.press(pane, "Enter")
        await seen.shows(pane, "12 60")
    wait_until(lambda: not lanes.clients(), "both clients to leave")


async def test_captured_text_that_looks_like_the_protocol_stays_text(lanes):
    pane = lanes.start("printf '%s\n' '%end 1 2 1' '%error 1 2 1' '%begin 1 2 1' '%exit' '%pause %0' last; cat")
    async with mirroring(lanes, pane) as (_, seen):
        await seen.shows(pane, "last")
        assert [line.strip() for line in seen[pane].lines[:3]] == ["%end 1 2 1", "%error 1 2 1", "%begin 1 2 1"]


async def test_the_end_of_a_burst_is_shown_and_the_pane_is_live_afterwards(lanes):
    pane = lanes.start("echo ready; read go; seq 40000; cat")
    async with mirroring(lanes, pane) as (mirror, seen):
        await seen.shows(pane, "ready")
        mirror.press(pane, "Enter")
        await seen.shows(pane, "40000")
        mirror.type(pane, "after")
        await seen.shows(pane, "after")


async def test_a_hidden_pane_runs_on_unseen_and_is_live_once_watched(lanes, tmp_path):
    quiet, flooding = lanes.start("echo here; cat"), lanes.flood(tmp_path / "progress")
    async with mirroring(lanes, quiet) as (mirror, seen):
        await seen.shows(quiet, "here")
        await asyncio.to_thread(keeps_flooding, tmp_path / "progress")
        assert flooding not in seen
        mirror.watch({flooding: SIZE})
        await seen.shows(flooding, "flood")
        first = seen[flooding]
        await until(lambda: seen[flooding] != first)


async def test_the_server_may_come_late_die_and_come_back(lanes):
    unborn = OwnedPane(lanes.socket, "%0", "1.2.3")
    async with mirroring(lanes, unborn) as (mirror, seen):
        await asyncio.sleep(0)
        assert not mirror.type(unborn, "lost")
        for word in ("first", "second"):
            pane = lanes.start(f"echo {word}; cat")
            mirror.watch({pane: SIZE})
            await seen.shows(pane, word)
            await asyncio.to_thread(lanes.kill)


async def test_a_pane_that_is_gone_or_has_an_old_servers_id_is_neither_shown_nor_typed_into(lanes):
    pane = lanes.start("echo here; cat")
    others = [pane._replace(id="%99"), pane._replace(mark="1.2.3")]
    async with mirroring(lanes, *others, pane) as (mirror, seen):
        await seen.shows(pane, "here")
        assert list(seen) == [pane]
        assert not any(mirror.press(other, "Enter") for other in others)


async def test_input_for_a_dead_or_closed_pane_harms_neither_the_server_nor_the_mirror(lanes):
    living, dead, closed = (lanes.start("echo here; cat") for _ in range(3))
    lanes.tmux("set-option", "-g", "remain-on-exit", "on")
    async with mirroring(lanes, living, dead, closed) as (mirror, seen):
        await until(lambda: len(seen) == 3)
        mirror.press(dead, "C-d")
        lanes.tmux("kill-pane", "-t", closed.id)
        await until(lambda: lanes.tmux("display-message", "-p", "-t", dead.id, "#{pane_dead}") == "1")
        for pane in (dead, closed, living):
            assert mirror.paste(pane, "pasted") and mirror.type(pane, "!") and mirror.press(pane, "Enter")
        await seen.shows(living, "pasted!")
        assert seconds_since_keys(living) < 60


async def test_typed_and_pasted_text_arrives_intact_even_in_copy_mode(lanes, tmp_path):
    typed, pasted = "-x; $(y) #{pid} '\"\\ 日本 ❤️;", "~ $HOME \\; " * 3000
    pane = lanes.start(f"stty raw -echo; echo ready; cat > {tmp_path}/got")
    async with mirroring(lanes, pane) as (mirror, seen):
        await seen.shows(pane, "ready")
        lanes.tmux("copy-mode", "-t", pane.id)
        assert mirror.type(pane, typed) and mirror.press(pane, "Up") and mirror.paste(pane, pasted)
        expected = f"{typed}\x1b[A{pasted}".encode()
        await until(lambda: (tmp_path / "got").exists() and (tmp_path / "got").read_bytes() == expected)


async def test_replies_keep_their_order_past_failures_and_hooks(lanes):
    lanes.start("cat")
    lanes.tmux("set-hook", "-g", "after-display-message", "list-sessions")
    replies = []
    async with connect(lanes.socket) as control:
        for command in ("display -p one", "no-such-command", "kill-pane -t %99", f"display -p {quoted('t;w o')}"):
            control.send(command, replies.append)
        async for _ in control.notices():
            if len(replies) == 2:
                break
    assert replies == [["one"], ["t;w o"]]


@pytest.fixture
def stopped_viewer(lanes, tmp_path):
    """A viewer that was suspended while its pane was live. The pane then began to flood."""
    progress, seen = tmp_path / "progress", tmp_path / "seen"
    pane = lanes.flood(progress, after="echo ready; read go")
    with subprocess.Popen([sys.executable, "-c", VIEWER, seen, *pane]) as viewer:
        try:
            wait_until(lambda: seen.exists() and "ready" in seen.read_text() and len(lanes.clients()) == 2)
            viewer.send_signal(signal.SIGSTOP)
            lanes.tmux("send-keys", "-t", pane.id, "Enter")
            keeps_flooding(progress)
            yield viewer, progress, seen
        finally:
            viewer.kill()


def test_a_suspended_viewer_stalls_no_lane_and_catches_up(lanes, stopped_viewer):
    viewer, progress, seen = stopped_viewer
    for _ in range(4):
        keeps_flooding(progress)
    viewer.send_signal(signal.SIGCONT)
    wait_until(lambda: seen.read_text().count("flood") > 10, "frames to flow again")


def test_a_viewer_killed_with_output_unread_stalls_no_lane_and_leaves_no_client(lanes, stopped_viewer):
    viewer, progress, _ = stopped_viewer
    viewer.kill()
    wait_until(lambda: not lanes.clients(), "both clients to leave", timeout=30)
    keeps_flooding(progress)
