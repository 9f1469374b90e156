"""The monitor of a real run, in a real terminal, with real keys."""

import os
import signal
import sys

import psutil
import pytest

from tests.support.mirroring import FLOOD, Lanes, keeps_flooding
from tests.support.program import wait_until
from tests.support.runs import configure, shell_fleet, verdicts
from tests.support.terminal import Terminal

ECHO = 'begin; echo listening; while read -r line; do echo "got <$line> at $(stty size)"; done'


def console(repo, **options):
    return Terminal(os.environ["FLEET_COMMAND"], cwd=repo, **options)


def lanes_of(run):
    lanes = Lanes()
    lanes.socket = run.status()["socket"]
    return lanes


def test_a_round_rings_and_is_answered_with_one_burst_of_keys(repo):
    body = "begin; gate 'Go on?' --option go --item a; echo \"$ANSWER\"; read go; work a; record a; fc lane done"
    run = configure(repo, {"one": shell_fleet(body)}).start()
    with console(repo) as terminal:
        terminal.wait_for("Round 1 is open: one")
        assert terminal.tmux("display-message", "-p", "#{window_bell_flag}") == "1\n"
        terminal.type("g1atplease q\r")
        terminal.wait_for(r'"option": "go", "items": \["a"\]', '"please q"')
        terminal.type("i\r")
        assert verdicts(run.finish()) == {"one": "verified"}
        terminal.type("q")  # the run has ended, and still no key is read as a command
        terminal.press("C-]")
        terminal.wait_for("REPORT", "verified")


def test_typing_messages_and_exec_reach_the_lane(repo):
    polls = "begin; fc lane admit; echo waiting; fc message poll --wait 200; stty -isig; echo listening; cat -v"
    configure(repo, {"one": shell_fleet(polls)}).start()
    with console(repo) as terminal:
        terminal.wait_for("waiting")
        terminal.type("m")
        terminal.wait_for("Message to one")
        terminal.type("hello $(there)\r")
        terminal.wait_for("Message sent", r"hello \$\(there\)", "listening")
        terminal.type("e")
        terminal.wait_for("Run in one")
        terminal.type("make check\r")
        terminal.wait_for("Submitted", "make check")
        terminal.type("ixyq?é日")
        terminal.press("C-c", "C-p", "C-z", "Up", "M-x", "Enter")
        terminal.wait_for("Typing into one", r"xyq\?é日\^C\^P\^Z\^\[\[A\^\[x")
        terminal.press("C-]")
        terminal.wait_for("Waves")


@pytest.mark.parametrize("inside_tmux", [False, True])
def test_attach_shows_the_way_back_and_ends_with_the_lane(repo, inside_tmux):
    run = configure(repo, {"one": shell_fleet(ECHO), "two": shell_fleet("begin; echo other; cat")}).start()
    with console(repo, env={"TMUX": "outer,1,0"} if inside_tmux else {}) as terminal:
        terminal.wait_for("listening")
        terminal.press("t")
        terminal.wait_for(r"ctrl\+\] or F12: back to the console")
        terminal.type("attached\r")
        terminal.wait_for("got <attached> at 23 80")
        terminal.press("C-]")
        terminal.wait_for("Waves", "got <attached>")
        lanes = lanes_of(run)
        wait_until(lambda: "52x24" in lanes.tmux("list-panes", "-a", "-F", "#{pane_width}x#{pane_height}"))
        terminal.press("t")
        terminal.wait_for("back to the console")
        run("abandon", "one")
        terminal.wait_for("Waves", "abandoned")
        assert lanes.tmux("list-sessions", "-F", "#{session_name}") == "crew"


def test_suspending_or_killing_the_console_stalls_no_lane_and_leaves_no_client(repo, tmp_path):
    (tmp_path / "flood.py").write_text(FLOOD)
    (progress := tmp_path / "progress").touch()
    body = f"begin; echo listening; read go; exec {sys.executable} -S {tmp_path}/flood.py {progress}"
    run = configure(repo, {"one": shell_fleet(body)}).start()
    with Terminal("bash", "--norc", "-i", cwd=repo) as terminal:
        terminal.type('"$FLEET_COMMAND"\r')
        terminal.wait_for("listening")
        terminal.press("C-z")
        terminal.wait_for("Stopped")
        lanes = lanes_of(run)
        lanes.tmux("send-keys", "-t", run.lane("one")["pane"], "Enter")
        keeps_flooding(progress)
        terminal.type("fg\r")
        terminal.wait_for("Waves", r"flood \d+")
        viewer = psutil.Process(psutil.Process(int(lanes.clients()[0])).ppid())
        viewer = viewer.parent() if viewer.name() == "sh" else viewer
        viewer.send_signal(signal.SIGSTOP)
        keeps_flooding(progress)
        viewer.kill()
        wait_until(lambda: not lanes.clients(), "the console's clients to leave")
        keeps_flooding(progress)
