"""Finding an installed agent skill, and the flags that it takes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from engine.config.model import Fleet
from engine.files import read_document
from engine.hosts.agents.plugins import plugin_roots

REPORT_ONLY = "--report-only"
CONCURRENCY = "--concurrency"

_SKILL_FILE = "SKILL.md"
_SKILL_FOLDERS = (".claude/skills", ".agents/skills", ".codex/skills")
_FLAG = re.compile(r"(?<![\w-])--[a-z][\w-]*")
_FLAGS_SECTION = re.compile(r"^##[ \t]+Flags\b(.*?)(?=^##?[ \t]|\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)


class Skill(NamedTuple):
    path: str
    """The skill file, absolute."""
    flags: dict[str, str]
    """Each flag, with its dashes, and what it means."""


class _Argument(BaseModel):
    name: str
    description: str = ""


class _Cli(BaseModel):
    args: list[_Argument] = []


class _Manifest(BaseModel):
    cli: _Cli = _Cli()


def find_skill(fleet: Fleet, root: str) -> Skill | None:
    """The skill that `fleet` follows, if it has one and that is installed. The project's own copy wins."""
    if not fleet.skill:
        return None
    path = next((path for path in _places(fleet.skill, fleet.agent.backend, Path(root)) if path.is_file()), None)
    if not path:
        return None
    return Skill(str(path.resolve()), _table_flags(path) | _manifest_flags(path.with_name("skill.yaml")))


def why_missing(fleet: Fleet, skill: Skill | None) -> str | None:
    """Why the skill fleet `fleet` cannot be conducted, given what `find_skill` found; None if it can."""
    if not skill:
        return f"the skill {fleet.skill} is not installed"
    if CONCURRENCY not in skill.flags:
        return f"{skill.path} takes no {CONCURRENCY}, so it cannot be conducted"
    return None


def _places(skill: str, backend: str, root: Path) -> Iterator[Path]:
    if "/" in skill or skill.lower().endswith(".md"):
        path = Path.home() / skill[2:] if skill.startswith("~/") else root / skill
        yield from (path, path / _SKILL_FILE)
        return
    yield from _by_host(root, skill, backend)
    for folder in (root, Path.home()):
        yield from (folder / skills / skill / _SKILL_FILE for skills in _SKILL_FOLDERS)
        yield from _pointed_at(folder / ".claude/commands/harness" / f"{skill}.md", folder)
    for plugin in map(Path, plugin_roots(str(root))):
        yield from (*_by_host(plugin, skill, backend), plugin / "skills" / skill / _SKILL_FILE)


def _by_host(folder: Path, skill: str, backend: str) -> list[Path]:
    """`agents/skills/<host>/<name>/`, the backend's own host first."""
    hosts = sorted(folder.glob("agents/skills/*"), key=lambda host: (not host.name.startswith(backend), host.name))
    return [host / skill / _SKILL_FILE for host in hosts]


def _pointed_at(command: Path, folder: Path) -> list[Path]:
    """A slash command only points at its skill, and may have dropped the flags' definitions."""
    text = read_document(str(command), "The slash command") if command.is_file() else ""
    return [folder / path for path in re.findall(rf"^@(.*/{_SKILL_FILE})\s*$", text, re.MULTILINE)]


def _table_flags(path: Path) -> dict[str, str]:
    """Only the first column of the table counts: prose may name a flag in order to deny it."""
    section = _FLAGS_SECTION.search(read_document(str(path), "The skill"))
    lines = section[1].splitlines() if section else []
    rows = [re.split(r"(?<!\\)\|", line.strip().strip("|")) for line in lines if "|" in line]
    return {flag: row[-1].strip() for row in rows for flag in _FLAG.findall(row[0])}


def _manifest_flags(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        manifest = _Manifest.model_validate(yaml.load(read_document(str(path), "The skill's manifest"), loader))
    except (yaml.YAMLError, ValidationError):
        return {}  # the table in the skill file may still name the flags
    return {flag: argument.description for argument in manifest.cli.args for flag in _FLAG.findall(argument.name)}
