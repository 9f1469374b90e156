"""Registration, creation, replacement and teardown."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.crew import broker, inspection, lifecycle, registry
from engine.crew.lifecycle import MemberSpec
from engine.errors import UserError
from tests.support.crews import processes_with
from tests.support.program import fleet_command, fleet_json, wait_until
from tests.support.repos import commit, git, write


def test_one_pane_becomes_one_director_however_many_ask_at_once(crew):
    lifecycle.delete_crew(crew.store, crew.director)
    with ThreadPoolExecutor(4) as pool:
        tries = list(
            pool.map(lambda n: fleet_command("fleet", "create", "--name", n, "--backend=toy", code=None), "abcd")
        )
    assert sorted(done.returncode for done in tries) == [0, 1, 1, 1]
    assert [(row["fleet"], row["director"], row["members"]) for row in fleet_json("fleet", "list")] == [(2, 2, 0)]


def test_a_director_needs_a_live_pane_and_a_known_backend(crew):
    create = ("fleet", "create", "--name=x", "--backend")
    assert "needs a tmux pane" in fleet_command(*create, "command", env={"TMUX": ""}, code=1).stderr
    assert "not a live pane" in fleet_command(*create, "command", env={"TMUX_PANE": "%9"}, code=1).stderr
    assert "Did you mean 'claude'" in fleet_command(*create, "Claud", code=2).stderr
    assert len(registry.crews(crew.store)) == 1


def test_a_member_inherits_the_backend_and_is_told_its_identity_and_role(crew):
    lifecycle.delete_crew(crew.store, crew.director)
    crew.director = lifecycle.create_crew(crew.store, "agents", "toy")
    prompt = '{fleet_id} {member_id} {director_member_id} {backend} {"member": {}} {other} ${backend}'
    created = fleet_json("member", "create", "--name=a", "--model=small", prompt, cwd=crew.folder)
    member = crew.until(registry.get_member(crew.store, created["member"]), "idle").member
    [launch] = crew.events(member, "launch")
    assert launch["model"] == "small"
    assert launch["prompt"].endswith('2 3 2 toy {"member": {}} {other} ${backend}')
    for told in ("member 3 (a) of fleet 2", f"`{os.environ['FLEET_COMMAND']} member ready`", "send --to 2 "):
        assert told in launch["prompt"]
    assert [(message.sender, message.kind) for message in broker.poll(crew.store, crew.director)] == [(3, "ready")]
    assert crew.add().backend == "command"


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"backend": "toy", "prompt": "x", "model": "huge"}, "no model huge"),
        ({"backend": "toy", "prompt": "x", "effort": "heroic"}, "effort heroic"),
        *[
            ({"backend": "toy", "prompt": f"You are {{{typo}}}."}, f"Did you mean {{{meant}}}")
            for typo, meant in [
                ("memberid", "member_id"),
                ("Fleet-ID", "fleet_id"),
                (" member_id ", "member_id"),
                ("director_id", "director_member_id"),
                ("backnd", "backend"),
            ]
        ],
        ({"backend": "toy", "prompt": "x" * (2**20 + 1)}, "larger than the limit"),
        ({"backend": "toy", "prompt": "a\0b"}, "NUL"),
        ({"backend": "toy", "argv": ["cat"]}, "takes a prompt"),
        ({"prompt": "x"}, "takes a command"),
        ({"argv": ["cat"], "model": "small"}, "takes no model"),
        ({"argv": ["cat"], "name": "a\nb"}, "one line"),
        ({"argv": ["cat"], "cwd": "/nonexistent"}, "does not exist"),
    ],
)
def test_a_bad_member_is_refused_before_anything_is_written(private, fields, complaint):
    before = list(private.store.db.iterdump())
    with pytest.raises(UserError, match=complaint) as raised:
        lifecycle.create_member(private.store, private.director, MemberSpec(**{"name": "a", "cwd": "/", **fields}))
    assert raised.value.exit_code == 2
    assert list(private.store.db.iterdump()) == before
    assert not os.path.exists(private.director.socket)


def test_a_folder_whose_name_cannot_be_stored_is_refused(private):
    (folder := private.folder / "\udcff").mkdir()
    with pytest.raises(UserError, match="not UTF-8"):
        lifecycle.create_member(private.store, private.director, MemberSpec("a", str(folder), argv=["cat"]))


def test_a_missing_program_is_dead_and_says_why(crew):
    member = lifecycle.create_member(crew.store, crew.director, MemberSpec("a", "/", argv=["no-such-program"]))
    assert crew.until(member, "dead").exit_code == 127
    crew.shows(member, "no-such-program: No such file")


def test_ctrl_c_goes_to_the_program_which_decides(crew):
    member = crew.add("trap 'echo caught' INT; echo up; read -r a; read -r b; kill -TERM $$")
    crew.shows(member, "up")
    crew.terminal.tmux("send-keys", "-t", member.pane, "C-c")
    crew.shows(member, "caught")
    crew.terminal.tmux("send-keys", "-t", member.pane, "Enter", "Enter")
    assert crew.until(member, "dead")[2:4] == ("signal 15", -15)


def test_capture_reaches_past_any_run_of_blank_lines_and_joins_wrapped_ones(crew):
    member = crew.add("printf '%0200d\\n' 1; yes '' | head -500; echo end; exec cat")
    crew.shows(member, "end")
    assert inspection.capture(crew.store, member, 10**30) == inspection.capture(crew.store, member) == f"{1:0200d}\nend"


def test_one_failing_pane_does_not_fail_the_fleets_capture(crew):
    lost, kept = crew.add(), crew.add("echo here; exec cat")
    crew.shows(kept, "here")
    crew.terminal.tmux("kill-pane", "-t", lost.pane)
    assert [(row["text"], bool(row["error"])) for row in fleet_json("fleet", "capture")] == [
        (None, True),
        ("here", False),
    ]


def test_deleting_a_member_ends_its_whole_process_tree_and_nobody_elses(crew):
    other = crew.recorder()
    scattered = "(setsid sleep 600 &); env -u FLEET_COMMAND_MEMBER KEPT=no nohup sleep 600 >/dev/null 2>&1 &"
    member = crew.add(f"trap '' HUP TERM; {scattered} echo up; exec sleep 600")
    crew.shows(member, "up")
    wait_until(lambda: processes_with(KEPT="no"))
    lifecycle.delete_member(crew.store, crew.director, member.id)
    assert processes_with(FLEET_COMMAND_MEMBER=str(member.id)) == processes_with(KEPT="no") == []
    assert crew.status(other).state == "running"
    assert not os.path.exists(member.folder)


def test_a_namesake_from_an_earlier_state_folder_is_neither_killed_nor_believed(crew):
    member = crew.add()
    earlier = {"FLEET_COMMAND_MEMBER": str(member.id), registry.PANE_MARK: "1.2.3", "TMUX": ""}
    assert "belongs to no fleet" in fleet_command("message", "poll", env=earlier, code=1).stderr
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | earlier) as namesake:
        lifecycle.delete_member(crew.store, crew.director, member.id)
    assert namesake.returncode == 0


@pytest.mark.parametrize("stale", ["2", "999"], ids=["deleted", "unknown"])
def test_a_stale_identity_from_the_tmux_server_gives_way_to_the_pane(crew, stale):
    crew.add()
    lifecycle.delete_crew(crew.store, crew.director)
    env = {"FLEET_COMMAND_MEMBER": stale}
    assert fleet_json("fleet", "create", "--name=x", "--backend=command", env=env) == {"fleet": 2, "director": 3}
    assert [row["member"] for row in fleet_json("member", "list", env=env)] == [3]


def test_a_pane_that_member_delete_could_still_close_cannot_direct(crew):
    member = crew.add()
    lifecycle.delete_crew(crew.store, crew.director)
    refusal = fleet_command("fleet", "create", "--name=x", "--backend=command", env={"TMUX_PANE": member.pane}, code=1)
    assert "Use another pane" in refusal.stderr
    fleet_command("member", "delete", member.id)
    assert crew.terminal.panes() == [crew.terminal.pane]


def test_the_director_is_protected_and_only_it_changes_the_crew(crew):
    member = crew.add()
    for verb in ("delete", "replace"):
        assert "is the Director" in fleet_command("member", verb, crew.director.id, code=1).stderr
    for command in ("member delete 2", "member replace 2", "member create --name=x -- cat", "fleet delete"):
        refusal = fleet_command(*command.split(), env={"FLEET_COMMAND_MEMBER": str(member.id)}, code=1)
        assert "Only the Director" in refusal.stderr
    assert crew.ids() == [1, 2]


def test_fleet_delete_closes_no_pane_and_names_the_members_left_running(crew):
    running, dead = crew.recorder(), crew.add("exit 1")
    crew.until(dead, "dead")
    assert fleet_json("fleet", "delete")["left_running"] == [{"member": 2, "name": "worker", "pane": running.pane}]
    assert len(crew.terminal.panes()) == 3
    assert fleet_json("fleet", "list") == []
    assert "Fleet 1 was deleted" in fleet_command("member", "list", code=1).stderr
    assert not list(Path(crew.store.home).rglob("spec.json"))


def test_a_replacement_carries_the_assignment_messages_and_artifacts(crew, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    git(crew.folder, "init", "-q")
    old = crew.agent("Fix the parser, {member_id}.", model="small")
    broker.send(crew.store, crew.director, old.id, "Start with dates.")
    crew.reads(old, ["Start with dates."])
    commit(crew.folder, {"dates.py": ""}, "Parse dates")
    write(crew.folder, {"times.py": ""})
    broker.send(crew.store, old, crew.director.id, "Dates are done, with hunter2hunter2.")
    crew.terminal.tmux("kill-pane", "-t", old.pane)
    broker.send(crew.store, crew.director, old.id, "Now times.")

    new = registry.get_member(crew.store, fleet_json("member", "replace", old.id, "--note=Mind the zones.")["member"])
    crew.until(new, "idle")
    crew.reads(new, ["Now times."])
    [launch] = crew.events(new, "launch")
    assert (new.cwd, new.name, launch["model"], launch["resume_from"]) == (old.cwd, old.name, "small", old.folder)
    carried = (
        "Fix the parser, 3.",
        "Start with dates.",
        "done, with $API_TOKEN",
        "Parse dates",
        "?? times.py",
        "zones",
    )
    assert [text for text in carried if text not in launch["prompt"]] == []
    assert crew.ids() == [1, new.id]

    third = crew.until(lifecycle.replace_member(crew.store, crew.director, new.id), "idle").member
    [launch] = crew.events(third, "launch")
    assert "Start with dates." in launch["prompt"]
    assert launch["prompt"].count("You are a replacement") == 1
    assert launch["resume_from"] is None


def test_a_programs_replacement_finds_a_bounded_handover_in_a_file(private):
    old = private.add('cp "$FLEET_COMMAND_HANDOVER" told; echo up; exec cat', lane=True)
    broker.send(private.store, private.director, old.id, "the assignment", "assignment")
    for n in range(30):
        broker.send(private.store, old, private.director.id, f"report {n} " + "x" * 9000)
    new = lifecycle.replace_member(private.store, private.director, old.id)
    private.shows(new, "up")
    told = (private.folder / "told").read_text()
    assert "the assignment" in told and "report 29" in told and "left out" in told and len(told) < 60_000
    assert new.lane and broker.inbox(private.store, new) == []


def test_cutting_a_long_message_short_leaves_no_part_of_a_secret(private, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "hunter2hunter2")
    old = private.add(lane=True)
    broker.send(private.store, old, private.director.id, "x" * 7990 + "hunter2hunter2")
    new = lifecycle.replace_member(private.store, private.director, old.id)
    assert "hunter" not in Path(new.folder, "handover.md").read_text()
