"""The queues that only report: ruff's rules, less what was noise on real projects."""

import re
from collections.abc import Iterable, Iterator, Sequence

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
_UNDEFINED_NAME = "F821"
_MAKES_NAMES = re.compile(
    r"^[^#\n]*(\b(globals|locals|vars)\(\)(\[.*\] *=(?!=)|\.(update|setdefault)\()|(?<![\w.])exec\()", re.MULTILINE
)
"""A linter cannot know which names such a file defines."""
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
    kept = [finding for path, in_file in by_file.items() for finding in _once_each(_not_meant(path, in_file))]
    return Queue(kept, "" if files else NO_PYTHON)


def _once_each(findings: Iterable[Finding]) -> list[Finding]:
    """One line that breaks one rule twice is one defect, and so is one undefined name however often it is used."""
    defects = grouped(findings, lambda it: f"{it.rule} {it.title} {'' if it.rule == _UNDEFINED_NAME else it.line}")
    return [first for first, *_ in defects.values()]


def _not_meant(path: str, findings: list[Finding]) -> Iterator[Finding]:
    source = read_text(path)
    lines = dict(enumerate(source.split("\n"), 1))
    makes_names = _MAKES_NAMES.search(source)
    for finding in findings:
        line = lines.get(finding.line or 0, "")
        may_be_guarded = finding.rule in _DONE_TO_RAISE or _PYTHON_2_NAME.match(finding.title)
        if not (
            _WAIVED.search(line)
            or (finding.rule == _UNDEFINED_NAME and makes_names)
            or (finding.rule in _USUAL_IN_TESTS and is_test(path))
            or (finding.rule == "B015" and is_test(path) and not _ASSERT_LEFT_OUT.search(line))
            or (finding.rule in _DONE_TO_RAISE and _BARE_NAME.fullmatch(line))
            or (may_be_guarded and finding.line in guarded_lines(source))
        ):
            yield finding
