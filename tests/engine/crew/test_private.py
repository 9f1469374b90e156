"""A run's crew: a Director with no pane, on a tmux server of our own."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from engine.crew import broker, lifecycle, placing, registry
from engine.hosts.tmux import panes
from engine.hosts.tmux.command import tmux
from engine.store.database import Store
from tests.support.crews import READY, Crew, alive
from tests.support.program import fleet_command, wait_until

SHELL_FLEET = f"""{READY}
"$FLEET_COMMAND" message poll --wait 60 | while read -r id from kind text; do
    "$FLEET_COMMAND" message ack "$id"
    "$FLEET_COMMAND" message send --to "$from" "$kind: $text"
done"""


def test_a_shell_lane_says_ready_and_takes_its_assignment_in_an_awkward_state_folder(folder):
    home = folder / ("long 'name' #{pid} %d $x;" * 6) / "state;"
    with Store(str(home)) as store:
        crew = Crew(store, lifecycle.create_private_crew(store, "run"), folder)
        member = crew.add(f"echo first byte; {SHELL_FLEET}", lane=True, log=str(home / "logs" / "lane.log"))
        [ready] = broker.poll(store, crew.director, 60)
        broker.ack(store, crew.director, ready.id)
        broker.send(store, crew.director, member.id, '{"fleet": "a\\tb"}', "assignment")
        assert [message.text for message in broker.poll(store, crew.director, 60)] == ['assignment: {"fleet": "a\\tb"}']
        assert (crew.until(member, "dead").exit_code, broker.inbox(store, member)) == (0, [])
        wait_until(lambda: (home / "logs" / "lane.log").read_text().startswith("first byte"))


def test_the_socket_fits_whatever_the_temporary_folder(store, tmp_path, monkeypatch):
    (long := tmp_path / ("x" * 120)).mkdir()
    monkeypatch.setenv("TMUX_TMPDIR", str(long))
    assert len(lifecycle.create_private_crew(store, "run").socket) < 104


def test_members_get_a_window_each_and_the_server_gets_nothing_of_its_starter(private, monkeypatch):
    monkeypatch.setenv("FLEET_COMMAND_LANE", "outer")
    monkeypatch.setenv("FLEET_COMMAND_SLOT", "1")
    with open(os.path.expanduser("~/.tmux.conf"), "w") as conf:
        conf.write("set -g history-limit 1\n")
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)

    def add(name):
        with Store() as store:
            return lifecycle.create_member(store, private.director, private.spec(name=name))

    with ThreadPoolExecutor(3) as pool:
        member = next(pool.map(add, "abc"))
    os.close(writer)
    os.set_blocking(reader, False)
    assert os.read(reader, 1) == b""
    os.close(reader)
    windows = tmux(member.socket, "list-panes", "-a", "-F", "#{window_name} #{history_limit}").splitlines()
    assert sorted(windows) == ["a 20000", "b 20000", "c 20000", "director 20000"]
    assert "FLEET_COMMAND_LANE" not in psutil.Process(placing.placed(member).server_pid).environ()
    assert "detaches" in tmux(member.socket, "show", "-gv", "status-right")
    tmux(member.socket, "resize-window", "-t", member.pane, "-x", "50", "-y", "12")
    assert tmux(member.socket, "display", "-pt", member.pane, "#{pane_width}x#{pane_height}") == "50x12\n"


@pytest.mark.parametrize(
    ("ending", "state"), [("exit", "dead"), ("keeper", "dead"), ("pane", "lost"), ("server", "lost")]
)
def test_a_members_end_rings_the_crew(private, ending, state):
    member = private.add("echo up; read -r line; exit 3", lane=True)
    private.shows(member, "up")
    pane = placing.placed(member)
    keeper = panes.list_panes(member.socket)[pane].pid
    end = {
        "exit": lambda: panes.paste(pane, "\r"),
        "keeper": lambda: os.killpg(keeper, signal.SIGKILL),
        "pane": lambda: tmux(member.socket, "kill-pane", "-t", member.pane),
        "server": lambda: tmux(member.socket, "kill-server"),
    }[ending]
    with private.store.listen(registry.crew_topic(member.crew)) as bell:
        end()
        assert bell.wait(30)
    assert private.status(member).state == state


def test_a_server_that_died_is_started_again(private):
    first = private.add(lane=True)
    server = psutil.Process(placing.placed(first).server_pid)
    server.kill()
    wait_until(lambda: not alive(server))
    second = private.recorder(lane=True)
    assert (second.pane, private.status(first).state) == (first.pane, "lost")


def test_closing_ends_members_crew_and_server_and_may_be_repeated(private):
    member = private.recorder(lane=True)
    server = psutil.Process(placing.placed(member).server_pid)
    for _ in range(2):
        lifecycle.close_private_crew(private.store, private.director)
    wait_until(lambda: not alive(server))
    assert private.ids() == [] and not os.path.exists(member.socket)


def test_a_lane_has_none_of_the_directors_powers(private):
    lane = private.recorder(lane=True)
    for command, refusal in {
        "message poll --as 1": "`--as` is refused inside a lane",
        "fleet create --name=x --backend=command": "refused inside a lane",
        "member exec 2 id": "Only the Director",
        "message stream": "Only the Director",
    }.items():
        assert refusal in fleet_command(*command.split(), env={"FLEET_COMMAND_MEMBER": str(lane.id)}, code=1).stderr
    by_pane = {"TMUX": f"{lane.socket},{placing.placed(lane).server_pid},0", "TMUX_PANE": lane.pane}
    for env in (by_pane, {"FLEET_COMMAND_PROBE": "probe.json"}):
        assert "refused inside" in fleet_command("message", "poll", "--as", 1, env=env, code=1).stderr


def test_a_runs_crew_is_not_changed_by_hand(private):
    for command in ("fleet delete --as 1", "member create --as 1 --name=x -- cat"):
        assert "belongs to a run" in fleet_command(*command.split(), code=1).stderr
