"""Members on the real CLIs, with the test as both their model and the human at their panes."""

import json
import os
import shlex
import subprocess
from contextlib import suppress

import psutil

from engine.crew import broker, lifecycle, registry
from engine.crew.inspection import capture, roster
from engine.store.database import Store
from tests.agents.support.model import PATIENCE_S
from tests.support.program import wait_until


def screens():
    """Every agent's pane, for a failure's message."""
    with Store() as store:
        everyone = [member for crew in registry.crews(store) for member in registry.members(store, crew.id)]
        return "\n".join(f"--- {it}\n{capture(store, it, 40)}" for it in everyone if it.pane)


def until(look, what):
    return wait_until(look, lambda: f"{what}\n{screens()}", PATIENCE_S)


def ours(call):
    return f"{shlex.quote(os.environ['FLEET_COMMAND'])} {call}"


class Agent:
    def __init__(self, store, member, mind):
        self.store, self.member, self.mind = store, member, mind

    def status(self):
        return next(it for it in roster(self.store, self.member.crew) if it.member.id == self.member.id)

    def until_state(self, state):
        return until(lambda: (status := self.status()).state == state and status, f"{self.member} to be {state}")

    def until_shown(self, text):
        until(lambda: text in capture(self.store, self.member, 60), f"{text!r} on the screen")

    def tmux(self, command, *arguments):
        argv = ["tmux", "-S", self.member.socket, command, "-t", self.member.pane, *arguments]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def processes(self):
        """The host and what it has started."""
        return psutil.Process(int(self.tmux("display-message", "-p", "#{pane_pid}"))).children(recursive=True)

    def crash(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def press_until(self, look, what, *keys):
        """A dialog that has only just been drawn ignores keys."""
        until(lambda: look() or self.press(*keys), what)

    def begin(self):
        """Trust our hooks if Codex asks, as its user does once; say ready; return the opening prompt."""

        def has_begun():
            if "Trust all and continue" in capture(self.store, self.member):
                assert self.status().state == "starting"
                self.press("2", "Enter")
            return self.mind.is_asked()

        until(has_begun, f"{self.member} to begin")
        opening = self.mind.hear()
        self.mind.run(ours("member ready"))
        assert registry.get_member(self.store, self.member.id).ready, self.mind.hear()
        return opening

    def take_message(self):
        """End the turn if the inbox is empty, be woken, then poll and acknowledge. Returns the message's text."""
        if not broker.inbox(self.store, self.member):
            self.mind.reply("Waiting.")
            assert "message poll" in self.mind.hear()
        message = broker.inbox(self.store, self.member)[0]
        assert json.dumps(message.text) in self.mind.run(ours("message poll --json"))
        self.mind.run(ours(f"message ack {message.id}"))
        assert message not in broker.inbox(self.store, self.member)
        return message.text

    def ask_permission(self, command):
        """Start a command that the host asks about. Codex asks only when the model wants out of its sandbox."""
        escalated = {"sandbox_permissions": "require_escalated", "justification": "A step"}
        self.mind.reply(self.mind.request.shell(command, **(escalated if self.member.backend == "codex" else {})))
        until(lambda: (status := self.status()).state == "dialog" and command.split()[0] in status.detail, "a dialog")
        return self.status()

    def approve(self):
        self.press_until(self.mind.is_asked, "the approved command to end", "Enter")
        return self.mind.hear()


class Crew:
    def __init__(self, store, repo, model):
        self.store, self.repo, self.model = store, repo, model
        self.director = lifecycle.create_private_crew(store, "crew")

    def create(self, host, marker="Your role as a member", **spec):
        mind = self.model.mind(marker)
        spec = lifecycle.MemberSpec(**{"name": "one", "cwd": str(self.repo), "prompt": "Wait.", **spec}, backend=host)
        return Agent(self.store, lifecycle.create_member(self.store, self.director, spec), mind)

    def ready(self, host, **spec):
        agent = self.create(host, **spec)
        agent.begin()
        return agent

    def send(self, agent, text):
        return broker.send(self.store, self.director, agent.member.id, text)
