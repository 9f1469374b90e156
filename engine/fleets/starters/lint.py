"""The `lint` fleet: ruff's safe fixes, less the import removals that are not."""

from engine.fleets.recipes.findings import Finding, Queue, files_of, grouped
from engine.fleets.starters.imports import UNUSED_IMPORT, hold_back_risky
from engine.fleets.starters.ruff import (
    NO_PYTHON,
    Diagnostic,
    apply_fixes,
    diagnose,
    is_among,
    python_files,
)

_SURE = ("F401", "F541", "F632", "E713", "E714", "W605")
_ONLY_SURE = (f"--select={','.join(_SURE)}",)
_VERSION_BOUND = ("RUF100",)
"""Which `noqa` is unused depends on the version, and on linters other than ruff."""


def queue() -> Queue:
    files = python_files()
    found = [each.finding() for each in diagnose(files, unconfigured=_ONLY_SURE) if _is_wanted(each)]
    return Queue(hold_back_risky(found), "" if files else NO_PYTHON)


def fix(findings: list[Finding]) -> None:
    """In each file, fix only the rules that the gate showed for it."""
    by_file = grouped(findings, lambda finding: finding.path)
    rules = {path: ",".join(sorted({finding.rule or "" for finding in found})) for path, found in by_file.items()}
    for fixable, found in grouped(findings, lambda finding: rules[finding.path]).items():
        apply_fixes(files_of(found), f"--fixable={fixable}", unconfigured=_ONLY_SURE)


def _is_wanted(diagnostic: Diagnostic) -> bool:
    """Ruff's default rules change between versions, so beyond the sure ones only what the project selects counts."""
    code = diagnostic.code or ""
    selected = code in _SURE or (is_among(code, diagnostic.settings.selected) and code not in _VERSION_BOUND)
    # Ruff offers no safe fix for an unused import in a package's own file, which is still worth a filing.
    stray = code == UNUSED_IMPORT and diagnostic.filename.endswith("/__init__.py")
    return selected and (diagnostic.safely_fixable or stray)
