"""How long members wait on our command line."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from engine.crew import broker, lifecycle, registry
from engine.store.database import Store
from tests.benchmarks import peers
from tests.benchmarks.measuring import Row, command, medians, p95, process, shown, timed, within
from tests.support.program import fleet_json, wait_until
from tests.support.repos import make_repo
from tests.support.runs import configure, shell_fleet

PEER = f"CAFleet {peers.CAFLEET}"
PEER_RECORDED_S = 0.4


def crew(scratch, size):
    """A Director in a pane of an ordinary tmux server, whose place this process takes, and ready members."""
    socket = os.path.join(os.environ["TMUX_TMPDIR"], os.urandom(4).hex())
    tmux = ["tmux", "-S", socket, "-f", os.devnull, "new", "-dP", "-x200", "-y50", "-F#{pid} #{pane_id}", "cat"]
    server, pane = subprocess.check_output(tmux, text=True).split()
    os.environ.update(TMUX=f"{socket},{server},0", TMUX_PANE=pane)
    store = Store()
    director = lifecycle.create_crew(store, "bench", "command")
    spec = lifecycle.MemberSpec("idle", str(scratch), argv=("sh", "-c", '"$FLEET_COMMAND" member ready; exec cat'))
    members = [lifecycle.create_member(store, director, spec) for _ in range(size)]
    wait_until(lambda: all(member.ready for member in registry.members(store, director.crew)))
    return store, director, members


def as_member(member):
    return {**os.environ, "FLEET_COMMAND_MEMBER": str(member.id)}


def beside_the_peer(functions, runs):
    """CAFleet's commands refuse to run until it has downloaded its assets, so it is timed only starting up."""
    peer = {PEER: process(peers.cafleet(), "--version")} if peers.cafleet() else {}
    times = medians(functions | peer, runs)
    peer_s = times.pop(PEER, PEER_RECORDED_S)
    return times, peer_s, f"{PEER} {'start-up' if peer else 'as recorded'} {shown(peer_s)}"


def member_calls(scratch):
    store, director, (member,) = crew(scratch, 1)
    env, sent = as_member(member), [broker.send(store, director, member.id, "Hello.") for _ in range(41)]
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}).encode()
    calls = {
        "python": process(sys.executable, "-c", "pass"),
        "`message send`": command("message", "send", "--to", director.id, "Hello.", env=env),
        "`message poll`": command("message", "poll", "--json", env=env),
        "`message ack`": lambda: command("message", "ack", sent.pop(), env=env)(),
        "`member ready`": command("member", "ready", env=env),
        "An agent's hook": command("hook", "claude", env=env, input=event),
    }
    times, _, peer = beside_the_peer(calls, 40)
    python = times.pop("python")
    for what, seconds in times.items():
        beside = f"`python -c pass` {shown(python)}; {peer}"
        yield Row(what, f"{shown(seconds)}, {seconds / python:.1f}×", beside, "≤ 4× Python", seconds <= 4 * python)


def director_calls(scratch):
    fleet = configure(make_repo(scratch / "repo"), {f"sweep-{n}": shell_fleet() for n in range(8)}).start()
    fleet.gate("sweep-0")
    _, _, members = crew(scratch, 4)
    names = count()
    calls = {
        "`member create`": lambda: command("member", "create", "--name", f"m{next(names)}", "--", "cat")(),
        "`member list`": command("member", "list"),
        "`member capture`": command("member", "capture", members[0].id),
        "`status`, 8 lanes": command("status", "--json", cwd=fleet.repo),
    }
    times, peer_s, peer = beside_the_peer(calls, 15)
    for what, seconds in times.items():
        yield within(what, seconds, peer_s / 2, peer, "≥ 2× faster")


def message_to_waiting_reader(scratch):
    store, director, (member,) = crew(scratch, 1)
    argv = [os.environ["FLEET_COMMAND"], "message", "stream"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as stream:
        while b'"message"' not in stream.stdout.readline():  # the member's ready
            pass
        delays = []
        for _ in range(200):
            time.sleep(0.005)  # the reader must be asleep
            delays.append(timed(lambda: (broker.send(store, member, director.id, "Hi."), stream.stdout.readline())))
        stream.kill()
    yield within("Message sent → waiting reader, p95", p95(delays), 0.01)


def eight_senders(scratch):
    _, _, (receiver, *senders) = crew(scratch, 9)

    def send_all(sender):
        for number in range(25):
            command("message", "send", "--to", receiver.id, f"Message {number}.", env=as_member(sender))()

    with ThreadPoolExecutor(8) as pool:
        seconds = timed(lambda: list(pool.map(send_all, senders)))
    stored = len(fleet_json("message", "poll", env=as_member(receiver)))
    beside = f"{PEER} as recorded 128 s, 110 stored"
    met = stored == 200 and seconds <= 128 / 20
    yield Row("8 senders × 25 messages", f"{shown(seconds)}, {stored} stored", beside, "all, ≥ 20× sooner", met)


MEASURES = (member_calls, director_calls, message_to_waiting_reader, eight_senders)
