"""Telling an unused import that can go from one that may be a re-export or a side effect."""

import re
import sys
from pathlib import PurePosixPath

from engine.fleets.recipes.findings import Finding, grouped
from engine.fleets.starters.guards import guarded_lines
from engine.fleets.starters.sources import read_text
from engine.hosts.git.files import tracked_files

UNUSED_IMPORT = "F401"

_EXPORTERS = re.compile(r"__init__|conftest|\w*compat\w*")
_INERT = (sys.stdlib_module_names - {"readline", "rlcompleter", "site", "this", "antigravity", "encodings"}) | {
    *("pytest", "mock", "six", "typing_extensions", "numpy", "pandas", "requests", "yaml"),
}
"""Importing these does nothing that other code could lean on."""
_FROM_IMPORT = re.compile(r"\bfrom\s+[\w.]*?(\w+)\s+import\s+(\([^)]*\)|(?:[^\n\\]|\\\r?\n)*)")
_ATTRIBUTE = re.compile(r"\b(\w+)(?=(?:\.|,\s*[\"'])(\w+))")
"""`module.name`, also inside `patch("…")`, and `setattr(module, "name", …)`."""
_UNSEEN_BY_RUFF = re.compile(r"(?:#\s*type:|^\s*(?:>>>|\.\.\.) ).*", re.MULTILINE)
_NAMES_SHOWN = 4


def hold_back_risky(findings: list[Finding]) -> list[Finding]:
    """`findings`, but a file with one doubtful import gets a single filing in place of all its removals."""
    unused = grouped((finding for finding in findings if finding.rule == UNUSED_IMPORT), lambda each: each.path or "")
    kept = [finding for finding in findings if finding.rule != UNUSED_IMPORT]
    if not unused:
        return kept
    project = Project({PurePosixPath(path).stem for path in unused})
    for path, found in unused.items():
        really = [each for each in _really_unused(path, found) if not project.exports(path, _imported(each))]
        doubts = [project.doubt(path, _imported(finding)) for finding in really]
        doubts += ["ruff would also remove one that is needed here"] if len(really) < len(found) else []
        if not (doubt := next(filter(None, doubts), None)):
            kept += found
        elif really:
            kept.append(_filing(really, doubt))
    return sorted(kept, key=lambda finding: (finding.path or "", finding.line or 0))


def _really_unused(path: str, found: list[Finding]) -> list[Finding]:
    """Less those that test whether a module is there, and those that a type comment or a doctest uses."""
    source = read_text(path)
    hidden_uses = set(re.findall(r"\w+", " ".join(_UNSEEN_BY_RUFF.findall(source))))
    guarded = guarded_lines(source)
    return [each for each in found if each.line not in guarded and hidden_uses.isdisjoint(_imported(each).split("."))]


class Project:
    """The project's own modules, and the names that its files take from those in `modules`."""

    def __init__(self, modules: set[str]) -> None:
        files = [path for path in tracked_files(".") if path.endswith((".py", ".pyi"))]
        self.own = {_top_module(path) for path in files}
        self.taken: set[tuple[str, str]] = set()
        for path in files:
            text = read_text(path)
            pairs = {
                (module, name) for module, names in _FROM_IMPORT.findall(text) for name in re.findall(r"\w+|\*", names)
            }
            pairs.update(_ATTRIBUTE.findall(text))
            self.taken.update(pair for pair in pairs if pair[0] in modules)

    def exports(self, path: str, imported: str) -> bool:
        """A package that imports its own names does so to offer them."""
        return PurePosixPath(path).stem == "__init__" and self._is_own(imported)

    def _is_own(self, imported: str) -> bool:
        return imported.startswith(".") or imported.split(".")[0] in self.own

    def doubt(self, path: str, imported: str) -> str | None:
        """Why removing `imported` from `path` might break something."""
        module, parts = PurePosixPath(path).stem, imported.split(".")
        if _EXPORTERS.fullmatch(module):
            return f"other code takes its names from {module}.py"
        if self._is_own(imported):
            return f"{imported} is the project's own, and may be re-exported or register something"
        if any((module, name) in self.taken for name in (parts[0], parts[-1], "*")):
            return f"another file takes {imported} from here"
        if parts[0] not in _INERT:
            return f"importing {imported} may have a side effect"
        return None


def _top_module(path: str) -> str:
    return path.removeprefix("src/").removeprefix("lib/").split("/")[0].split(".")[0]


def _imported(finding: Finding) -> str:
    """ruff's message starts with the dotted name in backticks."""
    return finding.title.split("`")[1]


def _filing(found: list[Finding], doubt: str) -> Finding:
    names = ", ".join(f"`{_imported(finding)}`" for finding in found[:_NAMES_SHOWN])
    more = f" and {len(rest)} more" if (rest := found[_NAMES_SHOWN:]) else ""
    body = f"Not removed, as {doubt}. Remove what is unused, and name the rest in `__all__` or mark it `# noqa: F401`."
    first = found[0]
    return Finding(f"{names}{more} imported but unused", first.path, first.line, None, first.rule, body, fixable=False)
