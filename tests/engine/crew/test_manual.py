"""The crews page and the roles say only what the program does."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from app.cli import build_parser
from engine.crew.roles import role_folders
from tests.support.crews import CLEAN, Terminal

PAGE = Path(__file__).parents[3] / "docs" / "crews.md"


def test_the_walk_through_prints_what_the_page_shows(folder, monkeypatch):
    script, expected = [], []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        for line in block.splitlines():
            is_command = language == "sh" or line.startswith("$ ")
            (script if is_command else expected).append(line.removeprefix("$ "))
    # A reader takes a moment between commands: long enough for the stream to arm and the shell to answer.
    pauses = {
        "message stream": "until [ -s inbox.jsonl ]; do sleep 0.05; done",
        "member exec": "until fleet-command member capture 3 | grep -qx 42; do sleep 0.05; done",
    }
    paced = [line + "".join(f"\n{pause}" for cue, pause in pauses.items() if cue in line) for line in script]
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    Terminal(folder, CLEAN, monkeypatch)
    done = subprocess.run(["sh", "-ec", "\n".join(paced)], cwd=folder, capture_output=True, text=True, timeout=120)
    assert (done.stderr, done.stdout.splitlines()) == ("", expected)


@pytest.mark.parametrize("role", [*map(Path, role_folders())], ids=lambda role: role.name)
def test_a_role_is_a_skill_whose_commands_exist(role):
    _, front, body = (role / "SKILL.md").read_text().split("---\n", 2)
    assert yaml.safe_load(front)["name"] == role.name
    assert yaml.safe_load(front)["description"]
    commands = re.findall(r"`fleet-command ([^`]+)`", body)
    assert commands
    for command in commands:
        words = shlex.split(re.sub(r"\b(DIRECTOR_)?ID\b", "1", command))
        assert build_parser(words[:1]).parse_args(words).handler
