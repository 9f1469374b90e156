"""Installing skills where an agent looks for them, without losing anyone's edits."""

import hashlib
import re
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple

from engine.errors import UserError

_SKILL_FILE = "SKILL.md"
# A copy whose text still has this digest is ours, from whichever version, and may be brought up to date.
_SEAL = "\n<!-- Installed by `fleet-command skills install`: {} -->\n"
_SEALED = re.compile(r"(.*)" + _SEAL.format(r"(\w+)") + r"\Z", re.DOTALL)


class Outcome(StrEnum):
    INSTALLED = "installed"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REPLACED = "replaced"
    """It had been edited, and the edited text is kept beside it."""


class Installed(NamedTuple):
    path: Path
    outcome: Outcome
    backup: Path | None = None


def install_skills(skills: list[str], destinations: list[Path], *, force: bool) -> list[Installed]:
    """Copy each skill's folder into each destination. If a copy has been edited, writes nothing unless `force`."""
    texts = {
        destination / Path(skill).name / _SKILL_FILE: _sealed(Path(skill, _SKILL_FILE).read_text(encoding="utf-8"))
        for destination in destinations
        for skill in skills
    }
    outcomes = {path: _outcome(path, text) for path, text in texts.items()}
    edited = [str(path) for path, outcome in outcomes.items() if outcome is Outcome.REPLACED]
    if edited and not force:
        raise UserError(
            "\n".join(["Nothing was installed, as these files have been edited or are not ours:", *edited]),
            "Add --force to replace them; each is then kept beside the new one.",
        )
    return [_install(path, texts[path], outcome) for path, outcome in outcomes.items()]


def _sealed(text: str) -> str:
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16])


def _outcome(path: Path, wanted: str) -> Outcome:
    if not path.exists():
        return Outcome.INSTALLED
    found = path.read_text(encoding="utf-8-sig", errors="replace")
    if found == wanted:
        return Outcome.UNCHANGED
    match = _SEALED.match(found)
    return Outcome.UPDATED if match and _sealed(match[1]) == found else Outcome.REPLACED


def _install(path: Path, text: str, outcome: Outcome) -> Installed:
    backup = None
    if outcome is Outcome.REPLACED:
        names = (path.with_name(f"{path.name}.~{number}~") for number in count(1))
        backup = path.rename(next(name for name in names if not name.exists()))
    if outcome is not Outcome.UNCHANGED:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return Installed(path, outcome, backup)
