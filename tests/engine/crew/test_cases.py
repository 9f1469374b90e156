"""The ways in which driving tmux goes wrong, each under a clean and an awkward configuration."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.crew import broker, inspection, lifecycle, placing, registry, routing
from engine.errors import UserError
from engine.hosts.tmux import panes
from engine.hosts.tmux.command import PaneGone
from engine.store.database import Store
from tests.support.crews import READY, couriers, killed_at, processes_with
from tests.support.program import fleet_command, fleet_json, wait_until

PREVIEW = re.compile(
    r"\x1bFleet Command: (\d+) messages? waiting, the latest is \d+ from member \d+\. Run \S+ message poll"
)


@pytest.fixture
def crew(any_crew):
    return any_crew


def test_a_strangers_pane_with_our_old_id_is_neither_typed_into_nor_killed(crew):
    member = crew.recorder()
    crew.terminal.restart()
    stranger = "stty raw -echo; exec cat > stranger.keys"
    assert crew.terminal.tmux("splitw", "-dPF", "#{pane_id}", "-c", crew.folder, "sh", "-c", stranger) == member.pane
    wait_until((crew.folder / "stranger.keys").exists)

    assert crew.status(member).state == "lost"
    broker.send(crew.store, crew.director, member.id, "hello")
    with pytest.raises(routing.NotDispatched, match="lost"):
        routing.prompt(crew.store, crew.director, member.id, "hello")
    with pytest.raises(PaneGone):
        panes.paste(placing.placed(member), "hello")
    with pytest.raises(PaneGone):
        inspection.capture(crew.store, member)
    with pytest.raises(UserError, match="no pane left"):
        crew.add()
    lifecycle.delete_member(crew.store, crew.director, member.id)
    wait_until(lambda: not couriers())

    crew.terminal.tmux("send-keys", "-t", member.pane, "-l", "mine")
    assert wait_until((crew.folder / "stranger.keys").read_text) == "mine"
    assert "belongs to no fleet" in fleet_command("member", "list", code=1).stderr


def test_text_arrives_intact_and_control_bytes_never_raw(crew):
    member = crew.recorder()
    texts = ["ends;", "ends\\;", "--", "-l", "Enter", "#{pane_id} $(id) 'é' \"日本\""]
    for text in texts[:4]:
        fleet_command("member", "prompt", member.id, "--", text)
    for text in [*texts[4:], "a\x03b\x1b[201~\rc\x7f\x9b"]:
        routing.prompt(crew.store, crew.director, member.id, text)
    assert crew.lines(member, 7) == [*texts, "a␃b␛[201~␍c␡\\x9b"]


def test_with_synchronized_panes_only_the_target_gets_the_text(crew):
    member = crew.recorder()
    crew.terminal.tmux("set-option", "-w", "-t", member.pane, "synchronize-panes", "on")
    broker.send(crew.store, crew.director, member.id, "hello")
    assert PREVIEW.fullmatch(crew.lines(member, 1)[0])
    crew.terminal.tmux("send-keys", "-t", member.pane, "-l", "both")
    assert wait_until(lambda: crew.keys(crew.director)) == "both"


def test_a_pane_in_copy_mode_still_gets_it(crew):
    member = crew.recorder()
    crew.terminal.tmux("copy-mode", "-t", member.pane)
    broker.send(crew.store, crew.director, member.id, "hello")
    assert PREVIEW.fullmatch(crew.lines(member, 1)[0])


def test_a_100_kb_prompt_works(crew):
    prompt = "0123456789" * 10_240
    created = fleet_json(
        "member", "create", "--name=a", "--backend=toy", "--cwd", crew.folder, "--file=-", stdin=prompt
    )
    member = crew.until(registry.get_member(crew.store, created["member"]), "idle").member
    assert crew.events(member, "launch")[0]["prompt"].endswith(f"\n{prompt}")
    assert not Path(member.folder, "launch.json").exists()
    assert "0123456789" not in "".join(crew.store.db.iterdump())


def test_a_program_that_exits_at_once_is_shown_dead_with_its_code_and_output(crew):
    member = crew.add("echo last words; exit 7")
    assert crew.until(member, "dead").exit_code == 7
    wait_until(lambda: crew.terminal.tmux("display", "-pt", member.pane, "#{pane_dead}") == "1")
    assert inspection.capture(crew.store, member) == "last words"
    with pytest.raises(PaneGone):
        panes.paste(placing.placed(member), "this would crash tmux 3.3")


def test_a_tall_pane_does_not_capture_as_blank_lines(crew):
    crew.terminal.tmux("resize-window", "-t", crew.terminal.pane, "-x", 80, "-y", 300)
    member = crew.add("seq 30; exec cat")
    crew.shows(member, "30")
    assert fleet_command("member", "capture", member.id).stdout.split() == [str(n) for n in range(11, 31)]
    assert fleet_json("member", "capture", member.id, "--lines", 2)["text"] == "29\n30"


def test_fifteen_members_in_a_small_terminal_each_get_a_usable_pane(crew):
    def add(_):
        with Store() as store:
            return lifecycle.create_member(store, crew.director, crew.spec())

    with ThreadPoolExecutor(5) as pool:
        members = list(pool.map(add, range(15)))
    live = panes.list_panes(crew.terminal.socket)
    assert len(live) == 16
    assert all(live[pane].width >= 60 and live[pane].height >= 10 for pane in map(placing.placed, members))
    assert crew.terminal.tmux("display", "-p", "-t", "$0", "#{pane_id}") == crew.terminal.pane


SENDER = """
import sys
from app.cli import main
sys.exit(any(main(["message", "send", "--to", sys.argv[1], f"{sys.argv[2]}.{n}"]) for n in range(25)))
"""


def test_eight_senders_lose_nothing_and_garble_no_preview(crew):
    member = crew.recorder()
    command = [sys.executable, "-c", SENDER, str(member.id)]
    senders = [subprocess.Popen([*command, str(n)], stdout=subprocess.DEVNULL) for n in range(8)]
    assert [sender.wait() for sender in senders] == [0] * 8
    texts = [message.text for message in broker.inbox(crew.store, member)]
    assert sorted(texts) == sorted(f"{sender}.{n}" for sender in range(8) for n in range(25))
    wait_until(lambda: sum(int(PREVIEW.fullmatch(line)[1]) for line in crew.lines(member, 1)) == 200)
    assert len(couriers()) == 1


def test_concurrent_prompts_stay_separate_turns(crew):
    member = crew.recorder()
    texts = [f"turn {n} " * 20 for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda text: fleet_command("member", "prompt", member.id, text), texts))
    assert sorted(crew.lines(member, 4)) == texts


def test_a_member_gets_its_arguments_and_the_callers_environment_whatever_the_configuration(crew):
    words = ["a b", "$HOME", "x;", "", "--", "--json", "--as", "#(id)", "'", "{member_id}"]
    script = 'printf "%s\\n" "$@" > words; env > part; mv part env; exec cat'
    env = {"FRESH": "from the caller", "GIT_DIR": "/elsewhere"}
    name = "#(touch ran) -x;"
    command = ("--", "sh", "-c", script, "sh", *words)
    fleet_command("member", "create", "--name", name, *command, cwd=crew.folder, env=env)
    wait_until((crew.folder / "env").exists)
    member = registry.members(crew.store, crew.director.crew)[1]
    got = dict(line.split("=", 1) for line in (crew.folder / "env").read_text().splitlines() if "=" in line)
    assert (crew.folder / "words").read_text().split("\n")[:-1] == words
    assert not {"STALE", "GIT_DIR"} & got.keys()
    assert got["FRESH"] == "from the caller"
    assert (got["FLEET_COMMAND_MEMBER"], got["FLEET_COMMAND_HOME"]) == (str(member.id), crew.store.home)
    assert (got["TMUX_PANE"], got["PWD"], member.name) == (member.pane, str(crew.folder), name)
    assert got["TERM"] == crew.terminal.tmux("show", "-gv", "default-terminal")
    assert "from the caller" not in "".join(crew.store.db.iterdump())


def test_a_sender_that_dies_straight_after_its_commit_still_wakes_the_member(crew):
    member = crew.recorder()
    wait_until(couriers)[0].kill()
    wait_until(lambda: not couriers())
    killed_at("engine.store.doorbell.ring", "message", "send", "--to", member.id, "hello")
    assert PREVIEW.fullmatch(crew.lines(member, 1)[0])


def test_a_message_just_after_the_last_poll_still_wakes_the_member(crew):
    script = f'{READY}; "$FLEET_COMMAND" message poll --wait 0.01; echo polled; read -r line; echo "woken"; exec cat'
    member = crew.add(script)
    crew.shows(member, "polled")
    broker.send(crew.store, crew.director, member.id, "hello")
    crew.shows(member, "woken")


def test_a_member_added_while_fleet_delete_collects_locks_is_not_forgotten(crew, monkeypatch):
    added, prepare = [], lifecycle.creation.placement.prepare
    with ThreadPoolExecutor(1) as pool:

        def delete():
            with Store() as store:
                return lifecycle.delete_crew(store, crew.director)

        def prepare_while_deleting(*args):
            added.append(pool.submit(delete))
            wait_until(added[0].running)
            prepare(*args)

        monkeypatch.setattr(lifecycle.creation.placement, "prepare", prepare_while_deleting)
        member = crew.add()
        assert [left.id for left in added[0].result()] == [member.id]
    assert crew.ids() == []
    with pytest.raises(UserError, match="was deleted"):
        crew.add()
    assert crew.terminal.panes() == [crew.terminal.pane, member.pane]


def test_a_delete_that_dies_halfway_is_run_again(crew):
    member = crew.add("trap '' HUP; echo $$ > pid; echo up; exec sleep 600")
    crew.shows(member, "up")
    killed_at("engine.hosts.process_tree.ProcessTree.end", "member", "delete", member.id)
    assert crew.status(member).state == "lost"
    pid = int((crew.folder / "pid").read_text())
    os.kill(pid, 0)
    for _ in range(2):
        fleet_command("member", "delete", member.id)
    assert not processes_with(FLEET_COMMAND_MEMBER=str(member.id))

    killed_at("engine.crew.registry.deregister", "fleet", "delete")
    assert crew.ids() == [crew.director.id]
    for _ in range(2):
        assert fleet_json("fleet", "delete")["left_running"] == []
    assert crew.ids() == []
