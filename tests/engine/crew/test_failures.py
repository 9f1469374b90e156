"""A failure at each step of creation and deletion leaves nothing behind, or says exactly what it left."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.crew import creation, lifecycle, placing, registry
from engine.errors import UserError
from engine.hosts.tmux import placement
from tests.support.crews import killed_at, processes_with
from tests.support.program import fleet_command, wait_until

CREATION_STEPS = [
    "engine.crew.creation._register_pending",
    "engine.crew.creation.remember",
    "engine.hosts.agents.command.CommandBackend.launch",
    "engine.crew.creation.write_private",
    "engine.hosts.tmux.placement.open_beside",
    "engine.hosts.tmux.placement.prepare",
    "engine.crew.creation.summon_courier",
    "engine.crew.creation._record",
]
STARTS = "touch started; exec cat"


def failing(error):
    def fail(*_):
        raise error

    return fail


def assert_no_trace(crew):
    wait_until(lambda: crew.terminal.panes() == [crew.terminal.pane], "the pane to close")
    assert crew.ids() == [crew.director.id]
    assert not os.path.exists(crew.store.path("members", "2"))
    assert not (crew.folder / "started").exists()


@pytest.mark.parametrize("step", CREATION_STEPS)
def test_a_failed_step_of_creation_is_undone(crew, monkeypatch, step):
    monkeypatch.setattr(step, failing(UserError("injected")))
    with pytest.raises(UserError, match=r"^injected$"):
        crew.add(STARTS)
    assert_no_trace(crew)


def test_an_interrupted_creation_is_undone(crew, monkeypatch):
    monkeypatch.setattr(placement, "prepare", failing(KeyboardInterrupt()))
    with pytest.raises(KeyboardInterrupt):
        crew.add(STARTS)
    assert_no_trace(crew)


def test_a_pane_whose_id_was_never_learnt_closes_itself(any_crew, monkeypatch):
    real = placement.tmux
    monkeypatch.setattr(placement, "tmux", lambda *args: real(*args) and "")
    with pytest.raises(UserError, match="did not say which pane"):
        any_crew.add(STARTS)
    assert_no_trace(any_crew)


def test_the_first_cause_stays_on_top_and_every_cleanup_error_follows(crew, monkeypatch):
    monkeypatch.setattr(placement, "prepare", failing(UserError("first cause", exit_code=2)))
    monkeypatch.setattr(placement, "close", failing(UserError("no kill")))
    monkeypatch.setattr(creation, "withdraw", failing(sqlite3.OperationalError("disk full")))
    with pytest.raises(UserError) as raised:
        crew.add(STARTS)
    assert str(raised.value).splitlines() == [
        "first cause",
        "Undoing the creation failed too.",
        "Pane %1 is left open: no kill",
        "Member 2 is left in the registry: disk full",
    ]
    assert raised.value.exit_code == 2
    assert crew.status(registry.get_member(crew.store, 2)).state == "pending"
    fleet_command("member", "delete", 2)
    assert_no_trace(crew)


@pytest.mark.parametrize("step", CREATION_STEPS[1:])
def test_a_killed_creators_member_never_starts_and_is_settled(crew, step):
    killed_at(step, "member", "create", "--name=a", "--cwd", crew.folder, "--", "sh", "-c", STARTS)
    pending = registry.get_member(crew.store, 2)
    assert crew.status(pending).state == "pending"
    assert lifecycle.settle(crew.store, pending) is None
    assert_no_trace(crew)
    assert crew.add().id == 3


def test_a_member_on_record_starts_though_its_creator_was_killed(crew):
    killed_at("app.cli.member.emit", "member", "create", "--name=a", "--cwd", crew.folder, "--", "sh", "-c", STARTS)
    assert lifecycle.settle(crew.store, registry.get_member(crew.store, 2)).pane
    wait_until((crew.folder / "started").exists)


@pytest.mark.parametrize(
    ("step", "state"),
    [
        ("engine.hosts.process_tree.ProcessTree._search", "running"),
        ("engine.hosts.tmux.placement.close", "running"),
        ("engine.hosts.process_tree.ProcessTree.end", "lost"),
        ("engine.crew.creation.remove_folder", "lost"),
        ("engine.crew.registry.deregister", "lost"),
    ],
)
def test_a_failed_step_of_deletion_leaves_a_true_row_and_can_be_repeated(crew, monkeypatch, step, state):
    member = crew.recorder()
    with monkeypatch.context() as patch:
        patch.setattr(step, failing(OSError("injected")))
        with pytest.raises(UserError, match=r"^injected\n.*member 2 \(worker\) is still registered"):
            lifecycle.delete_member(crew.store, crew.director, member.id)
    assert crew.status(member).state == state
    lifecycle.delete_member(crew.store, crew.director, member.id)
    assert (crew.ids(), crew.terminal.panes()) == ([crew.director.id], [crew.terminal.pane])
    assert not processes_with(FLEET_COMMAND_MEMBER="2")


def test_a_fleet_delete_that_fails_midway_changes_nothing(crew, monkeypatch):
    crew.add()
    real = registry.deregister
    monkeypatch.setattr(
        registry, "deregister", lambda store, member: 1 / 0 if member.is_director else real(store, member)
    )
    with pytest.raises(ZeroDivisionError):
        lifecycle.delete_crew(crew.store, crew.director)
    assert crew.ids() == [1, 2]


def test_after_five_seconds_of_contention_both_deletes_fail_with_the_registry_unchanged(crew):
    member = crew.add()
    assert placing.CONTENTION_S == 5
    with registry.pane_lock(crew.store, member.id), ThreadPoolExecutor(2) as pool:
        commands = [("member", "delete", member.id), ("fleet", "delete")]
        refusals = list(pool.map(lambda command: fleet_command(*command, code=1).stderr, commands))
    assert all("still in use, so nothing was changed" in refusal for refusal in refusals)
    assert crew.ids() == [1, 2]
    assert member.pane in crew.terminal.panes()


def test_a_failed_replacement_keeps_the_old_member_and_can_be_repeated(crew, monkeypatch):
    old = crew.recorder()
    with monkeypatch.context() as patch:
        patch.setattr(placement, "prepare", failing(UserError("injected")))
        with pytest.raises(UserError, match="injected"):
            lifecycle.replace_member(crew.store, crew.director, old.id)
    assert (crew.ids(), crew.status(old).state) == ([1, old.id], "lost")
    new = lifecycle.replace_member(crew.store, crew.director, old.id)
    assert crew.ids() == [1, new.id]
    crew.until(new, "running")


def test_a_replacement_with_nowhere_to_go_leaves_the_old_member_running(crew):
    old = crew.recorder()
    crew.terminal.tmux("kill-pane", "-t", crew.terminal.pane)
    with pytest.raises(UserError, match="no pane left"):
        lifecycle.replace_member(crew.store, crew.director, old.id)
    assert crew.status(old).state == "running"
