"""The queues that only report: ruff's rules, less what was noise on real projects."""

import re
from collections.abc import Iterator, Sequence

from engine.fleets.recipes.findings import Finding, Queue, grouped
from engine.fleets.starters.guards import guarded_lines
from engine.fleets.starters.ruff import NO_PYTHON, diagnose, is_among, python_files
from engine.fleets.starters.sources import is_test, read_text

_NOT_BUGS = (
    *("F401", "F403", "F405", "F541", "F841", "PLE0704"),
    *("B004", "B007", "B008", "B009", "B010", "B020", "B026", "B028", "B904", "B905", "B911", "B912"),
)
_NOT_RISKS = ("S101", "S105", "S106", "S107", "S108", "S110", "S112", "S311", "S603", "S606", "S607")
_USUAL_IN_TESTS = ("B006", "B011", "B017", "B018")
_DONE_TO_RAISE = ("B015", "B018")
_PYTHON_2_NAME = re.compile(
    r"Undefined name `(unicode|unichr|long|basestring|raw_input|xrange|file|buffer|cmp|reload)`"
)
_WAIVED = re.compile(r"#.*\b(nosec|pylint: ?disable|pyflakes)")
"""The author told another linter that the line is meant."""
_ASSERT_LEFT_OUT = re.compile(r"[=!]=| i[ns] ")
"""A test's other bare comparisons only exercise an operator."""
_BARE_NAME = re.compile(r"\s*[\w.]+\s*(#.*)?")
"""Alone on a line, it tests that the name exists or sets off a property."""


def bugs() -> Queue:
    return _report(python_files(), "F,B,PLE", _NOT_BUGS)


def security() -> Queue:
    return _report([path for path in python_files() if not is_test(path)], "S", _NOT_RISKS)


def docstrings() -> Queue:
    return _report([path for path in python_files() if not is_test(path)], "D101,D102,D103", ())


def _report(files: list[str], rules: str, noise: Sequence[str]) -> Queue:
    """`--select` overrides the project's `ignore`, so that is applied here."""
    reported = diagnose(files, f"--select={rules}")
    found = [each.finding() for each in reported if not is_among(each.code or "", [*noise, *each.settings.ignored])]
    by_file = grouped(found, lambda finding: finding.path or "")
    kept = [finding for path, in_file in by_file.items() for finding in _not_meant(path, in_file)]
    return Queue(kept, "" if files else NO_PYTHON)


def _not_meant(path: str, findings: list[Finding]) -> Iterator[Finding]:
    source = read_text(path)
    lines = dict(enumerate(source.split("\n"), 1))
    # One line that breaks one rule twice is one defect.
    for finding in {(finding.line, finding.rule, finding.title): finding for finding in findings}.values():
        line = lines.get(finding.line or 0, "")
        may_be_guarded = finding.rule in _DONE_TO_RAISE or _PYTHON_2_NAME.match(finding.title)
        if not (
            _WAIVED.search(line)
            or (finding.rule in _USUAL_IN_TESTS and is_test(path))
            or (finding.rule == "B015" and is_test(path) and not _ASSERT_LEFT_OUT.search(line))
            or (finding.rule in _DONE_TO_RAISE and _BARE_NAME.fullmatch(line))
            or (may_be_guarded and finding.line in guarded_lines(source))
        ):
            yield finding
