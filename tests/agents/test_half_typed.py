"""What an interrupted exec left in a real composer is never submitted with a later line."""

import pytest

from engine.crew import routing
from engine.crew.inspection import capture
from engine.errors import UserError
from engine.hosts.tmux import panes

pytestmark = pytest.mark.agents


def test_a_half_typed_command_is_erased_before_the_next_line(crew, host, repo, monkeypatch):
    agent = crew.ready(host)
    agent.mind.reply("Waiting.")
    agent.until_state("idle")
    paste = panes.paste

    def all_but_enter(pane, text, **options):
        if text == "\r":
            raise UserError("injected")
        paste(pane, text, **options)

    with monkeypatch.context() as patch, pytest.raises(routing.Uncertain):
        patch.setattr(panes, "paste", all_but_enter)
        routing.exec_command(crew.store, crew.director, agent.member.id, "touch leftover " + "wrapped " * 60)
    capture(crew.store, agent.member)
    routing.prompt(crew.store, crew.director, agent.member.id, "carry on")
    heard = agent.mind.hear()
    assert "carry on" in heard and "leftover" not in heard and "wrapped" not in heard
    assert not (repo / "leftover").exists()
