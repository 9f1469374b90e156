"""Where Claude Code keeps the plugins that are installed."""

import shutil
from functools import cache

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from engine.hosts.process import run_captured

_TIMEOUT_S = 20


class _Plugin(BaseModel):
    root: str | None = Field(None, alias="installPath")
    enabled: bool = True


@cache
def plugin_roots(project: str) -> tuple[str, ...]:
    """The folders of the plugins enabled in `project`, asked for once a process. Empty if Claude cannot say."""
    if not shutil.which("claude"):
        return ()
    listed = run_captured(["claude", "plugin", "list", "--json"], project, timeout=_TIMEOUT_S)
    try:
        plugins = TypeAdapter(list[_Plugin]).validate_json(listed.stdout)
    except ValidationError:
        return ()
    return tuple(plugin.root for plugin in plugins if plugin.root and plugin.enabled)
