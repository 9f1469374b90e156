"""The agents, for callers that need more of one than a `Backend` offers."""

from engine.errors import BAD_USAGE, UserError, nearest
from engine.hosts.agents import claude, codex, opencode
from engine.hosts.agents.agent import Agent

AGENTS: dict[str, Agent] = {module.BACKEND.name: module.BACKEND for module in (claude, codex, opencode)}


def agent_named(name: str) -> Agent:
    if name not in AGENTS:
        raise UserError(f"{name!r} is not a coding agent.", nearest(name, list(AGENTS)), exit_code=BAD_USAGE)
    return AGENTS[name]
