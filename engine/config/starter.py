"""The configuration that `init` writes."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import tomli_w

from engine.config.catalogue import catalogue
from engine.config.file import FILE_NAME
from engine.config.load import load_config
from engine.config.model import Config
from engine.errors import UserError
from engine.text import duration


class Toolchain(NamedTuple):
    marker: str
    """A file at the root that shows the project to use it."""
    check: str
    setup: str | None = None


_PYTHON = (
    Toolchain("uv.lock", "uv run pytest -q", "uv sync"),
    Toolchain("poetry.lock", "poetry run pytest -q", "poetry install"),
    *(
        Toolchain(marker, "python3 -m pytest -q")
        for marker in ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini")
    ),
)
_NODE = (
    Toolchain("pnpm-lock.yaml", "pnpm test", "pnpm install --frozen-lockfile"),
    Toolchain("yarn.lock", "yarn test", "yarn install --frozen-lockfile"),
    Toolchain("package-lock.json", "npm test", "npm ci"),
    Toolchain("package.json", "npm test", "npm install --no-package-lock"),
)
_OTHERS = (Toolchain("Cargo.toml", "cargo test"), Toolchain("go.mod", "go test ./..."))


def write_starter(root: str) -> Config:
    """Write a configuration that spells out the defaults, with the suggested `[repo]`. Never overwrites one."""
    path = Path(root, FILE_NAME)
    if os.path.lexists(path):
        raise UserError(f"{path} exists already.", "Edit it, or move it away first.")
    text = _starter(load_config(root), suggestions(Path(root)))
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    return load_config(root)


def suggestions(root: Path) -> dict[str, str]:
    """`check` and `setup`, as far as the repository shows them. A Makefile's `test` target wins."""
    toolchains = (*(_PYTHON if _has_python_tests(root) else ()), *(_NODE if _has_test_script(root) else ()), *_OTHERS)
    found = next((toolchain for toolchain in toolchains if (root / toolchain.marker).is_file()), None)
    check = "make test" if b"\ntest:" in b"\n" + _content(root / "Makefile") else found and found.check
    return {key: command for key, command in (("check", check), ("setup", found and found.setup)) if command}


def _has_python_tests(root: Path) -> bool:
    return any(any(root.glob(pattern)) for pattern in ("test_*.py", "test*/**/*test*.py", "*/test*/test_*.py"))


def _has_test_script(root: Path) -> bool:
    with suppress(ValueError, KeyError, TypeError):
        return "no test specified" not in json.loads(_content(root / "package.json"))["scripts"]["test"]
    return False


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _starter(defaults: Config, repo: Mapping[str, str]) -> str:
    budget = defaults.budget
    limits = {"slots": budget.slots, "max_fleets": budget.max_fleets, "wall_clock": duration(budget.wall_clock_s)}
    chosen = {fleet.name for fleet in defaults.fleets}
    offered = [name for name, entry in catalogue().items() if entry.prompt and name not in chosen]
    blocks = [
        "# Fleet Command runs the commands in this file, as make would a Makefile's.\n",
        tomli_w.dumps({"budget": limits}),
        "# `check` runs the project's tests; `setup` runs once in each new worktree.\n"
        + tomli_w.dumps({"repo": repo})
        + '# check = "make test"\n' * ("check" not in repo),
        "# The roster, in order. A table without a command, skill or queue is the catalogue's fleet.\n",
        *(_fleet(fleet.name) for fleet in defaults.fleets),
        "# These use a coding agent, and so cost tokens.\n",
        *(_fleet(name, "# ") for name in offered),
    ]
    return "\n".join(blocks)


def _fleet(name: str, prefix: str = "") -> str:
    return f"{prefix}{tomli_w.dumps({'fleets': {name: {}}}).strip()}  # {catalogue()[name].description}\n"
