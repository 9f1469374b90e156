"""The queues that only report: ruff's rules, less what was noise on real projects."""

import re
from collections.abc import Sequence

from engine.fleets.recipes.findings import Finding, Queue, grouped
from engine.fleets.starters.guards import guarded_lines
from engine.fleets.starters.ruff import NO_PYTHON, diagnose, is_among, project_settings, python_files
from engine.fleets.starters.sources import is_test, read_text

_NOT_BUGS = (
    *("F401", "F403", "F405", "F541", "F841", "PLE0704"),
    *("B007", "B008", "B009", "B010", "B026", "B028", "B904", "B905", "B911", "B912"),
)
_NOT_RISKS = ("S101", "S105", "S106", "S107", "S108", "S110", "S112", "S311", "S603", "S606", "S607")
_USUAL_IN_TESTS = ("B006", "B011", "B017")
_DONE_TO_RAISE = ("B015", "B018")
_PYTHON_2_NAME = re.compile(r"Undefined name `(unicode|unichr|long|basestring|raw_input|xrange|file|buffer|reload)`")
_WAIVED = re.compile(r"#.*\b(nosec|pylint: ?disable|pyflakes)")
"""The author told another linter that the line is meant."""


def bugs() -> Queue:
    return _report(python_files(), "F,B,PLE", _NOT_BUGS)


def security() -> Queue:
    return _report([path for path in python_files() if not is_test(path)], "S", _NOT_RISKS)


def docstrings() -> Queue:
    return _report([path for path in python_files() if not is_test(path)], "D101,D102,D103", ())


def _report(files: list[str], rules: str, noise: Sequence[str]) -> Queue:
    """`--select` overrides the project's `ignore`, so that is applied here."""
    settings = project_settings()
    unwanted = [*noise, *(settings.ignored if settings else ())]
    found = [each.finding() for each in diagnose(files, f"--select={rules}") if not is_among(each.code or "", unwanted)]
    kept = []
    for path, in_file in grouped(found, lambda finding: finding.path or "").items():
        lines = dict(enumerate(read_text(path).split("\n"), 1))
        # One line that breaks one rule twice is one defect.
        distinct = {(finding.line, finding.rule, finding.title): finding for finding in in_file}.values()
        kept += [finding for finding in distinct if not _is_meant(finding, path, lines.get(finding.line or 0, ""))]
    return Queue(kept, "" if files else NO_PYTHON)


def _is_meant(finding: Finding, path: str, line: str) -> bool:
    if finding.rule in _DONE_TO_RAISE or _PYTHON_2_NAME.match(finding.title):
        return finding.line in guarded_lines(path) or bool(_WAIVED.search(line))
    return (finding.rule in _USUAL_IN_TESTS and is_test(path)) or bool(_WAIVED.search(line))
