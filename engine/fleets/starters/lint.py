"""The `lint` fleet: ruff's safe fixes, less the import removals that are not."""

from engine.fleets.recipes.findings import Finding, Queue, files_of, grouped
from engine.fleets.starters.imports import UNUSED_IMPORT, hold_back_risky
from engine.fleets.starters.ruff import (
    NO_PYTHON,
    Diagnostic,
    apply_fixes,
    diagnose,
    is_among,
    project_settings,
    python_files,
)

_SURE = ("F401", "F541", "F632", "E713", "E714", "W605")
_VERSION_BOUND = ("RUF100",)
"""Which `noqa` is unused depends on the version, and on linters other than ruff."""


def queue() -> Queue:
    """Ruff's default rules change between versions, so beyond the sure ones only what the project selects counts."""
    files, settings = python_files(), project_settings()
    wanted = [*_SURE, *(settings.selected if settings else ())]
    found = [
        each.finding()
        for each in diagnose(files, *_selection())
        if (each.safely_fixable or _is_stray_in_package(each))
        and is_among(each.code or "", wanted)
        and each.code not in _VERSION_BOUND
    ]
    return Queue(hold_back_risky(found), "" if files else NO_PYTHON)


def fix(findings: list[Finding]) -> None:
    """In each file, fix only the rules that the gate showed for it."""
    by_file = grouped(findings, lambda finding: finding.path)
    rules = {path: ",".join(sorted({finding.rule or "" for finding in found})) for path, found in by_file.items()}
    for fixable, found in grouped(findings, lambda finding: rules[finding.path]).items():
        apply_fixes(files_of(found), *_selection(), f"--fixable={fixable}")


def _is_stray_in_package(diagnostic: Diagnostic) -> bool:
    """Ruff offers no safe fix for an unused import in `__init__.py`, which is still worth a filing."""
    return diagnostic.code == UNUSED_IMPORT and diagnostic.filename.endswith("/__init__.py")


def _selection() -> list[str]:
    return [] if project_settings() else [f"--select={','.join(_SURE)}"]
