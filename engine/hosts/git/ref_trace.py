"""The ref updates that one process tree makes in a repository.

Its environment points `core.hooksPath` at hooks of ours, which pass everything on to the repository's own.
git's own `GIT_TRACE_REFS` would be simpler, but with it set `git branch NAME COMMIT_ID` fails.
"""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from engine.errors import UserError
from engine.hosts.git.reflogs import RefUpdate

_PARAMETERS = "GIT_CONFIG_PARAMETERS"
UNTRACED = {_PARAMETERS: ""}
"""The environment in which `core.hooksPath` is the user's own again."""
_TRACE = "updates"
# The reflog names each update's command. Housekeeping would run the hook several times for every ref that it packs.
_SETTINGS = "[core]\nlogAllRefUpdates = true\n[maintenance]\nauto = false\n"
# All that git runs on the side that commits and pushes. The receiving side does not inherit this configuration.
_HOOKS = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"),
    *("commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "pre-auto-gc"),
    *("post-rewrite", "post-index-change", "reference-transaction", "sendemail-validate"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)


def start_trace(folder: str, under: Sequence[str]) -> dict[str, str]:
    """Set up `folder`, and return the environment that traces every repository in or below the paths `under`.

    Other repositories, such as a test suite's scratch ones, are left alone. Calling it again keeps the trace.
    """
    home = Path(folder).absolute()
    (home / "hooks").mkdir(parents=True, exist_ok=True)
    include = f"'include.path'={_parameter(home / 'scope')}"
    _write(home / "hook.sh", Path(__file__).with_name("ref_hook.sh").read_text())
    for name in _HOOKS:
        values = {"name": name, "trace": str(home / _TRACE), "include": include}
        settings = " ".join(f"{key}={shlex.quote(value)}" for key, value in values.items())
        _write(home / "hooks" / name, f"#!/bin/sh\n{settings}\n. {shlex.quote(str(home / 'hook.sh'))}\n", 0o755)
    if not os.access(home / "hooks" / _HOOKS[0], os.X_OK):
        raise UserError(
            f"Programs in {home} cannot be run, so git would skip the repository's hooks.",
            "Set FLEET_COMMAND_HOME to a folder on a file system that is not mounted noexec.",
        )
    _write(home / "config", f"{_SETTINGS}[core]\nhooksPath = {_quoted(str(home / 'hooks'))}\n")
    patterns = [re.sub(r"([*?\[\\])", r"\\\1", os.path.realpath(path)) + end for path in under for end in ("", "/")]
    _write(home / "scope", "".join(f"[includeIf {_quoted(f'gitdir:{it}')}]\npath = config\n" for it in patterns))
    return {_PARAMETERS: f"{os.environ.get(_PARAMETERS, '')} {include}".strip()}


def traced_updates(folder: str) -> list[RefUpdate]:
    """Each distinct update so far, in order."""
    try:
        *lines, _unfinished = os.fsdecode(Path(folder, _TRACE).read_bytes()).split("\n")
    except FileNotFoundError:
        return []
    rows = ([*line.split(" ", 3), "", "", ""][:4] for line in dict.fromkeys(lines))
    # The message is another update's if the ref moved again before the hook read it.
    return [RefUpdate(ref, commit, message if logged == commit else "") for ref, commit, logged, message in rows]


def _write(path: Path, text: str, mode: int = 0o644) -> None:
    """In one step, as the lane's earlier member may still be running git."""
    draft = path.with_name(f".{path.name}")
    draft.write_bytes(os.fsencode(text))
    draft.chmod(mode)
    draft.replace(path)


def _parameter(path: Path) -> str:
    return "'" + str(path).replace("'", r"'\''") + "'"


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
