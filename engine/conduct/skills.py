"""Conducting an agent skill that knows nothing of us: its probe, and its lane's briefing."""

import json
import os
import threading
from collections.abc import Mapping

from engine.config.model import Fleet
from engine.config.skills import Skill
from engine.hosts.agents.headless import run_headless
from engine.hosts.process import Finished
from engine.lane.briefing import lane_prompt, probe_prompt

__all__ = ["lane_prompt", "probe_skill"]


def _exactly(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_QUEUE = _exactly(
    depth={"type": ["integer", "null"]},
    items={"type": "array", "items": _exactly(id=_TEXT, title=_TEXT, paths=_TEXTS)},
    unavailable=_TEXTS,
)


def probe_skill(
    fleet: Fleet, skill: Skill, worktree: str, env: Mapping[str, str], cancel: threading.Event | None
) -> Finished:
    """Run the skill headless with `--report-only`. It ends as a command fleet's probe would, printing its queue."""
    ran = run_headless(
        fleet.agent.backend,
        probe_prompt(fleet, skill),
        worktree,
        model=fleet.agent.model,
        effort=fleet.agent.effort,
        permissions=fleet.agent.permissions,
        schema=_QUEUE,
        timeout=fleet.probe_timeout_s,
        cancel=cancel,
        env=env,
        readable=[os.path.dirname(skill.path)],
    )
    if not ran.ok:
        return Finished(1, "", "", ran.failure)
    # Only the schema's keys: an agent has no say in whether its skill is missing.
    said = ran.structured if isinstance(ran.structured, dict) else {}
    queue = {key: said[key] for key in ("depth", "items", "unavailable") if key in said}
    found = "no depth" if queue.get("depth") is None else f"a depth of {queue['depth']}"
    note = f"its agent reported {found}" + (f" ({ran.spent()})" if ran.spent() else "")
    return Finished(0, json.dumps({**queue, "note": note}), "")
