"""Running ruff as the project would, and never letting a queue edit a file."""

import os
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from engine.errors import UserError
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

    def finding(self) -> Finding:
        where = self.location
        return Finding(self.message, os.path.relpath(self.filename), where.row, where.column, self.code, self.url)


@dataclass(frozen=True)
class Settings:
    """What the project's top-level settings say of rules, as prefixes of their codes."""

    selected: tuple[str, ...]
    ignored: tuple[str, ...]


def python_files() -> list[str]:
    return own_files(lambda path: path.endswith(".py"))


def project_settings() -> Settings | None:
    """None if the project has no ruff settings."""
    for name in filter(os.path.isfile, (".ruff.toml", "ruff.toml", "pyproject.toml")):
        try:
            document = tomllib.loads(read_text(name))
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"{name} is not valid TOML: {error}.") from error
        table = document.get("tool", {}).get("ruff") if name == "pyproject.toml" else document
        if table is not None:
            lint = table | table.get("lint", {})
            selected, ignored = ((*lint.get(key, ()), *lint.get(f"extend-{key}", ())) for key in ("select", "ignore"))
            return Settings(selected, ignored)
    return None


def is_among(code: str, prefixes: Sequence[str]) -> bool:
    """`B` and `B00` cover B006, but not BLE001."""
    return any(
        prefix == "ALL" or (code.startswith(prefix) and (prefix == "PL" or not code[len(prefix) :][:1].isalpha()))
        for prefix in prefixes
    )


def diagnose(files: Sequence[str], *options: str) -> Iterator[Diagnostic]:
    """What ruff finds. A file that it cannot parse is most likely a template, and says nothing."""
    argv = [*_command(), "--no-fix", "--no-fix-only", "--output-format=json-lines", *options]
    for line in run_on(argv, files):
        diagnostic = Diagnostic.model_validate_json(line)
        if diagnostic.code not in (None, "invalid-syntax", "E999", "E902"):
            yield diagnostic


def apply_fixes(files: Sequence[str], *options: str) -> None:
    for line in run_on([*_command(), "--fix-only", *options], files):
        print(line)


def _command() -> list[str]:
    isolation = [] if project_settings() else ["--isolated", f"--target-version={_NEWEST_PYTHON}"]
    checkout = os.environ.get(ROOT, ".")
    folders = os.pathsep.join(os.path.abspath(os.path.join(checkout, name, "bin")) for name in (".venv", "venv"))
    return [shutil.which("ruff", path=folders) or our_tool("ruff"), *_ALWAYS, *isolation]
