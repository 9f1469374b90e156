"""Where no hook fires, the host's own files correct the hooks' word."""

import json
import os

import pytest

from engine.hosts.agents import notes
from engine.hosts.agents.known import AGENTS

BEFORE, AFTER = -5, 5


def noted_as(folder, **fields):
    with notes.editing(str(folder)) as noted:
        vars(noted).update(status_file=str(folder / "status"), transcript=str(folder / "transcript"), **fields)
    return noted.changed_at


@pytest.mark.parametrize("name", AGENTS)
def test_a_host_that_has_not_reported_is_starting(name, tmp_path):
    reading = AGENTS[name].read_state(str(tmp_path / "no such folder"))
    assert reading.state == "starting"
    assert "trust or sign-in dialog" in reading.detail


@pytest.mark.parametrize(
    ("hooked", "status", "when", "reading"),
    [
        ({"state": "busy"}, "idle", AFTER, ("idle", "")),
        ({"state": "idle"}, "busy", BEFORE, ("busy", "")),
        ({"state": "idle"}, "shell", AFTER, ("idle", "")),
        ({"state": "idle"}, "unheard of", AFTER, ("busy", "")),
        ({"state": "idle"}, "waiting", BEFORE, ("dialog", "its reason")),
        ({"state": "busy", "dialogs": {"a": "rm"}}, "busy", BEFORE, ("dialog", "rm")),
        ({"state": "busy", "dialogs": {"a": "rm"}}, "busy", AFTER, ("busy", "")),
        ({"state": "idle", "failure": "no credit"}, "idle", AFTER, ("dialog", "no credit")),
    ],
)
def test_claudes_status_file(tmp_path, hooked, status, when, reading):
    at = noted_as(tmp_path, **hooked) + when
    written = {"status": status, "waitingFor": "its reason", "statusUpdatedAt": at * 1000}
    (tmp_path / "status").write_text(json.dumps(written))
    assert AGENTS["claude"].read_state(str(tmp_path)) == reading


def test_a_half_written_status_file_is_never_idle(tmp_path):
    noted_as(tmp_path, state="idle")
    assert AGENTS["claude"].read_state(str(tmp_path)).state == "idle"
    (tmp_path / "status").write_text('{"stat')
    assert AGENTS["claude"].read_state(str(tmp_path)).state == "busy"


@pytest.mark.parametrize(
    ("hooked", "event", "when", "reading"),
    [
        ("idle", {"type": "task_started"}, AFTER, ("busy", "")),
        ("busy", {"type": "task_complete"}, BEFORE, ("busy", "")),
        ("busy", {"type": "task_complete", "error": {"message": "No quota"}}, AFTER, ("dialog", "No quota")),
        ("busy", {"type": "turn_aborted"}, AFTER, ("idle", "")),
        ("idle", {"type": "message", "quoted": {"type": "task_started"}}, AFTER, ("idle", "")),
    ],
)
def test_codexs_transcript(tmp_path, hooked, event, when, reading):
    at = noted_as(tmp_path, state=hooked) + when
    line = json.dumps({"payload": event}, separators=(",", ":"))
    (tmp_path / "transcript").write_text(f'{{}}\n{line}\n{{"payload":{{"type":"task_started", half writ')
    os.utime(tmp_path / "transcript", (at, at))
    assert AGENTS["codex"].read_state(str(tmp_path)) == reading
