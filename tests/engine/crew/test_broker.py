"""Messages, through the commands that members call."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.crew import broker, lifecycle
from engine.errors import UserError
from tests.support.program import fleet_command, fleet_json, wait_until


@pytest.fixture
def member(crew):
    """One that gets no previews and has not said ready."""
    return crew.add(lane=True)


def call(member, *args, **options):
    return fleet_command(*args, env={"FLEET_COMMAND_MEMBER": str(member.id)}, **options)


def test_a_poll_consumes_nothing_and_an_acknowledged_message_stays_on_record(crew, member):
    first = fleet_json("message", "send", "--to", member.id, "one")["id"]
    fleet_command("message", "send", "--to", member.id, "--file", "-", stdin="\ufefftwo\n\x1b[2J")
    assert call(member, "message", "poll").stdout == "1\t1\ttext\tone\n2\t1\ttext\ttwo␊␛[2J\n"
    assert "Only its recipient" in fleet_command("message", "ack", first, code=1).stderr
    for _ in range(2):
        call(member, "message", "ack", first)
    [left] = json.loads(call(member, "message", "poll", "--json").stdout)
    assert (left["id"], left["from"], left["text"], left["kind"]) == (2, 1, "two\n\x1b[2J", "text")
    assert crew.store.db.execute("SELECT text FROM messages WHERE acked_at").fetchall() == [("one",)]


def test_any_text_comes_back_as_it_was_sent_oldest_first(private):
    @settings(max_examples=30)
    @given(st.lists(st.text(), max_size=5))
    def check(texts):
        me = private.director
        ids = [broker.send(private.store, me, me.id, text) for text in texts]
        assert [(message.id, message.text) for message in broker.poll(private.store, me)] == [
            *zip(ids, texts, strict=True)
        ]
        for id in ids:
            broker.ack(private.store, me, id)

    check()


def test_a_wait_that_runs_out_exits_75(crew):
    assert fleet_command("message", "poll", "--wait", 0.01, "--json", code=75).stdout == "[]\n"
    assert fleet_command("message", "poll").stdout == ""


def test_ready_reaches_the_director_once(crew, member):
    assert crew.status(member).state == "starting"
    for _ in range(2):
        call(member, "member", "ready")
    assert fleet_command("message", "poll").stdout == "1\t2\tready\tready\n"
    assert [(row["member"], row["state"], row["unread"]) for row in fleet_json("member", "list")] == [
        (1, "running", 1),
        (2, "running", 0),
    ]


def test_messages_stay_within_a_crew_and_reach_no_deleted_member(crew, member):
    stranger = lifecycle.create_private_crew(crew.store, "other")
    lifecycle.delete_member(crew.store, crew.director, member.id)
    for recipient, refusal in {stranger.id: "not in fleet 1", member.id: "was deleted", 10**30: "no member"}.items():
        with pytest.raises(UserError, match=refusal):
            broker.send(crew.store, crew.director, recipient, "hello")


@pytest.mark.parametrize(
    ("words", "stdin", "complaint"),
    [
        ([], "", "either as an argument or from"),
        (["x", "--file=-"], "", "either as an argument or from"),
        ([" "], "", "is empty"),
        (["\udcff"], "", "not UTF-8"),
        (["--file=-"], "x" * (2**20 + 1), "limit of 1 MiB"),
    ],
    ids=["neither", "both", "blank", "bytes", "large"],
)
def test_a_bad_message_is_refused(private, words, stdin, complaint):
    assert complaint in fleet_command("message", "send", "--as=1", "--to=1", *words, stdin=stdin, code=2).stderr
    assert broker.inbox(private.store, private.director) == []


def test_the_stream_arms_replays_follows_and_closes_at_teardown(crew, member):
    def streaming():
        return subprocess.Popen([os.environ["FLEET_COMMAND"], "message", "stream"], stdout=subprocess.PIPE)

    def event(stream):
        line = json.loads(stream.stdout.readline())
        return line["event"], line.get("text")

    broker.ack(crew.store, crew.director, broker.send(crew.store, member, 1, "consumed"))
    broker.send(crew.store, member, 1, "early")
    with streaming() as stream:
        assert [event(stream), event(stream)] == [("ready", None), ("message", "early")]
        stream.kill()
    with streaming() as stream:
        assert [event(stream), event(stream)] == [("ready", None), ("message", "early")]
        broker.send(crew.store, member, 1, "late")
        assert fleet_json("fleet", "delete")["stream_closed"]
        assert [event(stream), event(stream)] == [("message", "late"), ("closed", None)]
        assert stream.wait() == 0


def test_a_waiting_poll_ends_when_its_fleet_is_deleted(crew):
    command = [os.environ["FLEET_COMMAND"], "message", "poll", "--wait=600"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as waiting:
        wait_until(lambda: not broker.listening_lock(crew.store, 1).vacant())
        lifecycle.delete_crew(crew.store, crew.director)
        assert "was deleted" in waiting.stderr.read()
    assert waiting.returncode == 1


LOADED = """
import sys
before = set(sys.modules)
from app.cli import main
for command in ("member ready", "message send --to 2 hello", "message poll --wait 1 --json", "message ack 2"):
    assert main(command.split()) == 0
print(*sorted({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""


def test_members_calls_load_only_the_standard_library(crew):
    env = os.environ | {"FLEET_COMMAND_MEMBER": str(crew.add().id)}
    done = subprocess.run([sys.executable, "-c", LOADED], env=env, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "app engine"
