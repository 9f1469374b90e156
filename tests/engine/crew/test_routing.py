"""Exec and prompt never queue, and say whether any key went in."""

import pytest

from engine.crew import broker, inspection, placing, registry, routing
from engine.crew.routing import NotDispatched, Uncertain
from tests.support.crews import killed_at
from tests.support.program import fleet_command, fleet_json, wait_until
from tests.support.toy_agent import set_state


def test_a_denied_command_is_routed_to_the_director_and_run_in_the_members_shell_mode(crew):
    member = crew.agent()
    as_member = {"FLEET_COMMAND_MEMBER": str(member.id)}
    fleet_command("message", "send", "--to", crew.director.id, "echo $((6 * 7));", env=as_member)
    assert "Only the Director" in fleet_command("member", "exec", member.id, "id", env=as_member, code=1).stderr

    asked = broker.poll(crew.store, crew.director)[-1].text
    sent = fleet_json("member", "exec", member.id, asked)
    assert (sent["member"], sent["pane"], sent["text"]) == (member.id, member.pane, f"!{asked}")
    crew.shows(member, "42")
    assert crew.events(member) == ["launch", "key", "paste", "turn"]


@pytest.mark.parametrize("state", ["busy", "dialog", "starting"])
def test_unless_the_host_is_idle_nothing_is_dispatched_and_a_retry_needs_a_capture(crew, state):
    member = crew.agent()
    set_state(member.folder, state)
    with pytest.raises(NotDispatched, match=f"Not dispatched.*{state}"):
        routing.exec_command(crew.store, crew.director, member.id, "true")
    set_state(member.folder, "idle")
    inspection.capture(crew.store, member, by_director=False)
    with pytest.raises(NotDispatched, match="has not been captured"):
        routing.prompt(crew.store, crew.director, member.id, "keep working")
    assert crew.events(member) == ["launch"]
    inspection.capture(crew.store, member)
    routing.prompt(crew.store, crew.director, member.id, "keep working")
    with pytest.raises(NotDispatched, match="busy"):
        routing.prompt(crew.store, crew.director, member.id, "into the same turn")


def test_a_failure_after_typing_began_is_uncertain(crew):
    member = crew.agent()
    (crew.folder / "trap-paste").touch()
    with pytest.raises(Uncertain, match=r"Uncertain.*dialog"):
        routing.exec_command(crew.store, crew.director, member.id, "true")
    set_state(member.folder, "idle")
    with pytest.raises(NotDispatched, match="last attempt is uncertain"):
        routing.exec_command(crew.store, crew.director, member.id, "true")
    assert crew.events(member, "turn") == []
    inspection.capture(crew.store, member)
    routing.exec_command(crew.store, crew.director, member.id, "echo again")
    assert wait_until(lambda: crew.events(member, "turn")) == ["!echo again"]


def test_a_line_that_the_terminal_would_cut_short_is_not_dispatched(crew):
    line = f"echo {'x' * 5000} > /dev/null"
    with pytest.raises(NotDispatched, match="cut a line this long short"):
        routing.exec_command(crew.store, crew.director, crew.add().id, line)
    raw = crew.recorder()
    routing.exec_command(crew.store, crew.director, raw.id, line)
    assert crew.lines(raw, 1) == [line]


def test_a_director_killed_while_typing_leaves_it_uncertain(crew):
    member = crew.recorder()
    killed_at("engine.hosts.tmux.panes.proved", "member", "prompt", member.id, "half")
    assert "uncertain" in fleet_command("member", "prompt", member.id, "again", code=1).stderr
    fleet_command("fleet", "capture")
    fleet_command("member", "prompt", member.id, "again")


def test_a_pane_that_takes_no_input_is_not_dispatched_to(crew):
    member = crew.recorder()
    crew.terminal.tmux("select-pane", "-d", "-t", member.pane)
    with pytest.raises(NotDispatched, match="takes no input"):
        routing.prompt(crew.store, crew.director, member.id, "hello")


def test_a_locked_pane_is_not_dispatched_to(crew, monkeypatch):
    member = crew.recorder()
    monkeypatch.setattr(placing, "CONTENTION_S", 0)
    with registry.pane_lock(crew.store, member.id), pytest.raises(NotDispatched, match="still in use"):
        routing.prompt(crew.store, crew.director, member.id, "hello")


def test_what_cannot_be_typed_faithfully_is_refused_and_needs_no_capture(crew):
    member = crew.recorder()
    for command in ("", " ", "one\ntwo", "a\tb", "a\x1bb"):
        with pytest.raises(NotDispatched) as raised:
            routing.exec_command(crew.store, crew.director, member.id, command)
        assert raised.value.exit_code == 2
    with pytest.raises(NotDispatched, match="Director's pane never"):
        routing.prompt(crew.store, crew.director, crew.director.id, "hello")
    routing.exec_command(crew.store, crew.director, member.id, "true\r\n")
    assert (crew.lines(member, 1), crew.keys(crew.director)) == (["true"], "")


def test_no_transaction_is_open_while_typing(crew, monkeypatch):
    member, open_at_keys = crew.recorder(), []
    monkeypatch.setattr(
        "engine.hosts.tmux.panes.paste", lambda *_, **__: open_at_keys.append(crew.store.db.in_transaction)
    )
    routing.prompt(crew.store, crew.director, member.id, "hello")
    assert open_at_keys == [False, False]
