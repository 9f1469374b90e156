"""Running ruff as the project would, and never letting a queue edit a file."""

import os
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from engine.fleets.recipes.findings import Finding
from engine.fleets.recipes.queue import ROOT
from engine.fleets.starters.sources import our_tool, own_files, read_text, run_on

NO_PYTHON = "no Python files"

_ALWAYS = ("check", "--no-cache", "--force-exclude", "--no-unsafe-fixes", "--exit-zero")
_NEWEST_PYTHON = "py313"
"""Without settings, ruff would take newer syntax and built-in names for mistakes."""


class Position(BaseModel):
    row: int
    column: int


class Fix(BaseModel):
    applicability: str


class Diagnostic(BaseModel):
    code: str | None
    message: str
    filename: str
    location: Position
    fix: Fix | None = None
    url: str | None = None

    @property
    def safely_fixable(self) -> bool:
        return self.fix is not None and self.fix.applicability == "safe"

    @property
    def path(self) -> str:
        return self.filename.removeprefix(f"{os.getcwd()}/")

    @property
    def settings(self) -> "Settings":
        return settings_of(self.path) or Settings((), ())

    def finding(self) -> Finding:
        where = self.location
        return Finding(self.message, self.path, where.row, where.column, self.code, self.url)


@dataclass(frozen=True)
class Settings:
    """What a project's settings say of rules, as prefixes of their codes."""

    selected: tuple[str, ...]
    ignored: tuple[str, ...]


def python_files() -> list[str]:
    return own_files(lambda path: path.endswith(".py"))


def settings_of(path: str) -> Settings | None:
    """The project's settings nearest to a file, if it has any."""
    return _settings_in(os.getcwd(), os.path.dirname(path))


@cache
def _settings_in(root: str, folder: str) -> Settings | None:
    for name in (".ruff.toml", "ruff.toml", "pyproject.toml"):
        if not os.path.isfile(file := os.path.join(root, folder, name)):
            continue
        try:
            document = tomllib.loads(read_text(file))
        except tomllib.TOMLDecodeError:  # a template, most likely; if ruff needs it, ruff says so
            document = {}
        table = document.get("tool", {}).get("ruff") if name == "pyproject.toml" else document
        if table is not None:
            lint = table | table.get("lint", {})
            selected, ignored = ((*lint.get(key, ()), *lint.get(f"extend-{key}", ())) for key in ("select", "ignore"))
            return Settings(selected, ignored)
    return _settings_in(root, os.path.dirname(folder)) if folder.strip("/") else None


def is_among(code: str, prefixes: Sequence[str]) -> bool:
    """`B` and `B00` cover B006, but not BLE001."""
    return any(
        prefix == "ALL" or (code.startswith(prefix) and (prefix == "PL" or not code[len(prefix) :][:1].isalpha()))
        for prefix in prefixes
    )


def diagnose(files: Sequence[str], *options: str, unconfigured: Sequence[str] = ()) -> Iterator[Diagnostic]:
    """What ruff finds. A file that it cannot parse is most likely a template, and says nothing."""
    for line in _run(files, ["--no-fix", "--no-fix-only", "--output-format=json-lines", *options], unconfigured):
        diagnostic = Diagnostic.model_validate_json(line)
        if diagnostic.code not in (None, "invalid-syntax", "E999", "E902"):
            yield diagnostic


def apply_fixes(files: Sequence[str], *options: str, unconfigured: Sequence[str] = ()) -> None:
    for line in _run(files, ["--fix-only", *options], unconfigured):
        print(line)


def _run(files: Sequence[str], options: Sequence[str], unconfigured: Sequence[str]) -> Iterator[str]:
    """Files that no settings cover get the `unconfigured` options, and none of the user's personal settings."""
    checkout = os.environ.get(ROOT, ".")
    folders = os.pathsep.join(os.path.abspath(os.path.join(checkout, name, "bin")) for name in (".venv", "venv"))
    argv = [shutil.which("ruff", path=folders) or our_tool("ruff"), *_ALWAYS, *options]
    yield from run_on(argv, [file for file in files if settings_of(file)])
    isolated = [*argv, "--isolated", f"--target-version={_NEWEST_PYTHON}", *unconfigured]
    yield from run_on(isolated, [file for file in files if not settings_of(file)])
