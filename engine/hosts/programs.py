"""The outside programs that we run: whether they are there, which version, and how to get them."""

import re
import shutil
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from engine.errors import UserError
from engine.hosts.process import run_captured

_TIMEOUT_S = 20
_PACKAGE_MANAGERS = {
    "brew": "brew install",
    "apt-get": "sudo apt-get install",
    "dnf": "sudo dnf install",
    "pacman": "sudo pacman -S",
    "zypper": "sudo zypper install",
    "apk": "sudo apk add",
}


class Program(NamedTuple):
    version_flag: str = "--version"
    minimum: tuple[int, ...] = ()
    npm: str | None = None
    """Its npm package, if the system's package manager does not have it."""


PROGRAMS = {
    "git": Program(minimum=(2, 39)),  # merge-tree --stdin
    "tmux": Program("-V", (3, 2)),  # flow control in control mode
    "gh": Program(),
    "claude": Program(npm="@anthropic-ai/claude-code"),
    "codex": Program(npm="@openai/codex"),
    "opencode": Program(npm="opencode-ai"),
}


def install_command(name: str) -> str:
    """The command that installs `name` on this machine."""
    if package := _program(name).npm:
        return f"npm install --global {package}"
    manager = next(filter(shutil.which, _PACKAGE_MANAGERS), "brew")
    return f"{_PACKAGE_MANAGERS[manager]} {name}"


def version(name: str) -> str | None:
    """The version that `name` reports; None if it is not installed."""
    if not shutil.which(name):
        return None
    said = run_captured([name, _program(name).version_flag], "/", timeout=_TIMEOUT_S).stdout
    found = re.search(r"\d+\.\d+[\w.]*", said)
    return found[0] if found else "(version unknown)"


def require(name: str) -> str:
    """The version of `name`. Raises UserError, with the command that installs it, if it is absent or too old."""
    found = version(name)
    if found is None:
        raise UserError(f"{name} is not installed.", f"Install it: {install_command(name)}")
    minimum, numbers = _program(name).minimum, tuple(map(int, re.findall(r"\d+", found)))
    if numbers and numbers < minimum:
        raise UserError(
            f"{name} {found} is too old; {'.'.join(map(str, minimum))} or newer is needed.",
            f"Install a newer one: {install_command(name)}",
        )
    return found


def versions(names: Iterable[str]) -> list[str]:
    """`NAME VERSION (PATH)` for each of `names` that is installed."""
    distinct = list(dict.fromkeys(names))
    with ThreadPoolExecutor() as pool:
        found = zip(distinct, pool.map(version, distinct), strict=True)
        return [f"{name} {number} ({shutil.which(name)})" for name, number in found if number]


def _program(name: str) -> Program:
    return PROGRAMS.get(name, Program())
