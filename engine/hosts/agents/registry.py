"""The backends by name. Each is imported only when it is asked for."""

from importlib import import_module

from engine.errors import BAD_USAGE, UserError, nearest
from engine.hosts.agents.backend import Backend

COMMAND = "command"
BACKENDS = {name: f"engine.hosts.agents.{name}" for name in ("claude", "codex", "opencode", COMMAND)}
"""The module that holds each one's `BACKEND`."""


def backend_named(name: str) -> Backend:
    if name not in BACKENDS:
        raise UserError(f"There is no backend {name!r}.", nearest(name, list(BACKENDS)), exit_code=BAD_USAGE)
    backend: Backend = import_module(BACKENDS[name]).BACKEND
    return backend
