"""Previews land only on an idle host."""

import os
import pty
import re
import subprocess

import pytest

from engine.crew import broker, courier, inspection, lifecycle, registry, routing
from engine.hosts.tmux.panes import TYPED_AT
from tests.support.crews import READY, couriers
from tests.support.program import fleet_command, wait_until
from tests.support.toy_agent import set_state


def send(crew, member, text="hello"):
    return broker.send(crew.store, crew.director, member.id, text)


def test_a_preview_is_escape_a_paste_and_enter_and_the_body_stays_in_the_inbox(crew):
    member = crew.recorder()
    id = send(crew, member, "the body")
    crew.lines(member, 1)
    line = f"1 message waiting, the latest is {id} from member 1. Run {os.environ['FLEET_COMMAND']} message poll"
    assert crew.keys(member) == f"\x1b\x1b[200~Fleet Command: {line}\x1b[201~\r"
    assert [message.text for message in broker.inbox(crew.store, member)] == ["the body"]
    assert crew.keys(crew.director) == ""


@pytest.mark.parametrize(("state", "cause"), [("busy", "busy"), ("dialog", "at a dialog"), ("starting", "starting")])
def test_held_messages_share_one_preview_that_follows_by_itself(crew, state, cause):
    member = crew.agent()
    set_state(member.folder, state)
    send(crew, member, "one")
    send(crew, member, "two")
    crew.held(member, cause)
    assert re.search(rf"{state} +2 for \d+s +preview held: .*{cause}", fleet_command("member", "list").stdout)
    assert crew.events(member) == ["launch"]
    set_state(member.folder, "idle")
    crew.reads(member, ["one", "two"])
    assert crew.events(member) == ["launch", "escape", "paste", "turn", "read", "read"]
    assert crew.status(member).held is None


def test_a_preview_is_held_before_ready(crew):
    member = crew.agent("stay unready")
    send(crew, member)
    crew.held(member, "not said ready")
    assert crew.events(member) == ["launch"]
    broker.ready(crew.store, member)
    crew.reads(member, ["hello"])


def test_escape_is_never_sent_twice_running(crew):
    member = crew.agent()
    (crew.folder / "trap-escape").touch()
    send(crew, member)
    crew.held(member, "dialog")
    wait_until(couriers)[0].kill()
    set_state(member.folder, "idle")
    wait_until(lambda: crew.status(member).unread == 0, "the roster to restart the courier")
    assert crew.events(member)[:4] == ["launch", "escape", "paste", "turn"]


def test_enter_never_lands_on_a_dialog_that_opened_after_the_paste(crew):
    member = crew.agent()
    (crew.folder / "trap-paste").touch()
    send(crew, member)
    crew.held(member, "dialog")
    assert crew.events(member) == ["launch", "escape", "paste"]
    set_state(member.folder, "idle")
    crew.reads(member, ["hello"])
    assert [turn.count("Fleet Command") for turn in crew.events(member, "turn")] == [1]


def test_a_preview_never_submits_a_half_typed_command(crew):
    member = crew.agent()
    (crew.folder / "trap-paste").touch()
    with pytest.raises(routing.Uncertain):
        routing.exec_command(crew.store, crew.director, member.id, "touch ran #")
    set_state(member.folder, "idle")
    send(crew, member)
    crew.held(member, "half typed")
    inspection.capture(crew.store, member)
    crew.reads(member, ["hello"])
    assert not (crew.folder / "ran").exists()


def test_a_preview_is_held_while_a_person_types_there(crew):
    member = crew.recorder()
    crew.terminal.tmux("select-pane", "-t", member.pane)
    keyboard, screen = pty.openpty()
    attach = ["env", "-u", "TMUX", "tmux", "-S", crew.terminal.socket, "attach"]
    with subprocess.Popen(attach, stdin=screen, stdout=screen) as client:
        try:

            def typing():
                os.write(keyboard, b"x")
                times = crew.terminal.tmux("list-clients", "-F", "#{client_created} #{client_activity}").split()
                return len(set(times)) == 2

            wait_until(typing)
            send(crew, member)
            crew.held(member, "a person is typing")
            assert set(crew.keys(member)) == {"x"}
        finally:
            client.kill()
            os.close(keyboard)
            os.close(screen)
    assert "Fleet Command" in crew.lines(member, 1)[0]


def test_keys_from_the_console_count_as_a_person_typing(crew):
    member = crew.recorder()
    crew.terminal.tmux("set-option", "-p", "-t", member.pane, TYPED_AT, 2**33)
    send(crew, member)
    crew.held(member, "a person is typing")
    crew.terminal.tmux("set-option", "-p", "-t", member.pane, TYPED_AT, 1)
    assert len(crew.lines(member, 1)) == 1


def test_a_member_waiting_in_a_poll_needs_no_preview(crew):
    member = crew.add(f'stty raw -echo; {READY}; "$FLEET_COMMAND" message poll --wait 60; exec cat > 2.keys')
    wait_until(lambda: not broker.listening_lock(crew.store, member.id).vacant())
    send(crew, member, "first")
    wait_until((crew.folder / "2.keys").exists)
    id = send(crew, member, "second")
    assert f"1 message waiting, the latest is {id} " in crew.lines(member, 1)[0]


def test_anothers_glance_at_the_inbox_does_not_cost_the_preview(crew):
    member = crew.agent()
    set_state(member.folder, "busy")
    send(crew, member)
    assert "hello" in fleet_command("message", "poll", "--as", member.id).stdout
    set_state(member.folder, "idle")
    crew.reads(member, ["hello"])


def test_an_idle_agent_that_never_acknowledged_is_told_again(crew):
    member = crew.agent()
    (crew.folder / "deaf").touch()
    send(crew, member)
    wait_until(lambda: crew.store.db.execute("SELECT 1 FROM messages WHERE previews").fetchone())
    (crew.folder / "deaf").unlink()
    crew.store.db.execute("UPDATE messages SET noticed_at = noticed_at - ?", (courier.REMIND_AFTER_S,))
    crew.store.ring(registry.crew_topic(member.crew))
    crew.reads(member, ["hello"])


def test_a_message_sent_inside_a_transaction_is_previewed_only_if_it_commits(private):
    member = private.agent(lane=True)
    wait_until(couriers)[0].kill()
    wait_until(lambda: not couriers())
    with pytest.raises(ZeroDivisionError), private.store.transaction():
        send(private, member, "never")
        raise ZeroDivisionError
    with private.store.transaction():
        send(private, member, "committed")
    private.reads(member, ["committed"])
    assert len(private.events(member, "turn")) == 1


def test_a_command_lane_gets_no_preview_and_starts_no_courier(private):
    member = private.recorder(lane=True)
    send(private, member)
    assert (private.status(member).held, couriers(), private.keys(member)) == (None, [], "")


def test_the_courier_leaves_with_the_last_member(crew):
    member = crew.recorder()
    wait_until(couriers)
    lifecycle.delete_member(crew.store, crew.director, member.id)
    wait_until(lambda: not couriers())
    with open(crew.store.path("courier.log")) as log:
        assert log.read() == ""
