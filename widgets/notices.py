"""What keeps the run from going on, and the keys that get it going."""

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Static

from engine.text import count
from widgets import look

if TYPE_CHECKING:
    from engine.conduct.view import RunView
    from engine.verify.model import Violation

_VIOLATIONS_SHOWN = 2
_ERROR_WIDTH = 230


def conductor_is_dead(view: "RunView") -> bool:
    return view.conductor_pid is None and view.phase != "done"


def violation_line(violation: "Violation") -> str:
    """It names the lane once."""
    who = violation.fleet + " (suspected)" * violation.suspected
    said = violation.detail.removeprefix(f"{violation.fleet} ")
    return f"{who}{':' * (said == violation.detail)} {said}"


class Notices(Static):
    """A band under the phase bar, there only while something is wrong."""

    def show(self, view: "RunView") -> None:
        lines = _notices(view)
        self.display = bool(lines)
        if (content := Content("\n").join(lines)) != self.content:
            self.update(content)


def _notices(view: "RunView") -> list[Content]:
    lines = []
    if conductor_is_dead(view):
        lines.append(_headline("The conductor is not running. No work is lost.", R="resume"))
    if view.error and view.phase != "done":
        lines.append(Content.assemble(_headline("Error:"), " ", look.line(view.error, width=_ERROR_WIDTH)))
    if view.phase == "halted":
        lines.append(_headline("Halted: lane work reached the base.", M="I merged it, go on", S="stop the run"))
        violations = [*map(violation_line, view.violations)]
        lines += [look.line(f"  {each}", width=_ERROR_WIDTH) for each in violations[:_VIOLATIONS_SHOWN]]
        if (more := len(violations) - _VIOLATIONS_SHOWN) > 0:
            lines.append(Content(f"  and {count(more, 'more violation')}; M lists them all before it asks"))
    return lines


def _headline(words: str, **keys: str) -> Content:
    offers = (Content.assemble("  ", (key, look.KEY), " ", does) for key, does in keys.items())
    return Content.assemble((f"✗ {words}", f"bold {look.BAD}"), *offers)
