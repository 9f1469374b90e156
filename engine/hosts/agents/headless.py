"""Running an agent once, with nobody to ask."""

import json
import re
import tempfile
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.environment import redact
from engine.errors import UserError
from engine.hosts.agents.agent import Job, Said, write_private
from engine.hosts.agents.known import agent_named
from engine.hosts.process import run_captured

_FENCED = re.compile(r"^```(?:json)?[ \t]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
_FROM_FILE = 'exec "$@" <"$0"'  # on stdin a prompt has no size limit, and no other user can list it


class Headless(NamedTuple):
    ok: bool
    text: str = ""
    """The agent's last message."""
    structured: object = None
    """Its answer, when a schema was given. Only Claude Code checks it against the schema."""
    tokens: int | None = None
    cost_usd: float | None = None
    failure: str | None = None
    """Safe to store."""

    def spent(self) -> str:
        """`1,200 tokens, $0.02`, as far as the host reported them."""
        spent = [f"{self.tokens:,} tokens"] if self.tokens else []
        spent += [f"${self.cost_usd:.{2 if self.cost_usd >= 0.01 else 4}f}"] if self.cost_usd else []
        return ", ".join(spent)


def run_headless(
    backend: str,
    prompt: str,
    cwd: str,
    *,
    model: str | None = None,
    effort: str | None = None,
    permissions: str | None = None,
    schema: Mapping[str, object] | None = None,
    timeout: float | None,
    cancel: threading.Event | None = None,
    env: Mapping[str, str] | None = None,
    readable: Sequence[str] = (),
) -> Headless:
    """The agent may edit files in `cwd` and read `readable`; whatever its host would ask about is refused.

    It holds one slot, so it cannot start subagents. Every way of going wrong, a missing program included, comes back
    as `failure`. For Codex, each object of `schema` must require all its properties and allow no others.
    """
    shape = schema and json.dumps(schema)
    if shape:
        prompt += f"\n\nYour final answer is one JSON value, and nothing else, that fits this schema:\n{shape}"
    with tempfile.TemporaryDirectory(prefix="fleet-command-") as folder:
        try:
            agent = agent_named(backend)
            agent.validate(model, effort, permissions)
            launch = agent.launch_headless(Job(folder, model, effort, permissions, shape or None, readable))
        except UserError as error:
            return Headless(False, failure=str(error))
        argv = ["sh", "-c", _FROM_FILE, write_private(folder, "prompt", prompt), *launch.argv]
        finished = run_captured(argv, cwd, env={**(env or {}), **launch.env}, timeout=timeout, cancel=cancel)
    try:
        said = agent.read_headless(finished.stdout)
    except (ValueError, LookupError, TypeError):
        return Headless(False, failure=f"{agent.title} printed no result; it {finished.failure()}")
    if said.error and not finished.cut_short:
        return _failed(said, f"{agent.title} failed: {said.error}")
    if not finished.ok:
        return _failed(said, f"{agent.title} {finished.failure(lines=1)}")
    try:
        structured = json.loads((_FENCED.findall(said.text) or [said.text])[-1]) if shape else None
    except ValueError:
        return _failed(said, f"{agent.title} answered with something other than JSON: {said.text}")
    return Headless(True, said.text, structured, said.tokens, said.cost_usd)


def _failed(said: Said, why: str) -> Headless:
    return Headless(False, said.text, None, said.tokens, said.cost_usd, redact(why)[:2000])
