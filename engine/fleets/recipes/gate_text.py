"""The text of a recipe's gate: each item with its findings in context."""

from engine.environment import redact
from engine.fleets.project_check import check_name
from engine.fleets.recipes.agenda import Action, Agenda, Item
from engine.lane.documents import Assignment
from engine.text import count, one_line

_FINDINGS_SHOWN = 500
"""With lines of `_LONGEST_LINE` characters, this keeps any gate under the size limit."""
_FINDINGS_PER_ITEM = 25
_LONGEST_LINE = 170
_NO_TESTS = 'There is no `check` under [repo], so each branch will be marked "no tests ran".'


def gate_text(agenda: Agenda, assignment: Assignment) -> str:
    shown = min(_FINDINGS_PER_ITEM, _FINDINGS_SHOWN // len(agenda.items))
    sections = [_preamble(agenda, assignment), *(_section(item, shown) for item in agenda.items)]
    return redact("\n\n".join(sections)) + "\n"


def _preamble(agenda: Agenda, assignment: Assignment) -> str:
    fleet, actions = assignment.config, {item.action for item in agenda.items}
    lines = [f"{fleet.description or fleet.name}. Tick what {fleet.name} should do."]
    if Action.FIX in actions:
        if fleet.prompt:
            lines.append(
                f"An agent ({fleet.agent.backend}) makes the fixes, which costs tokens. It is told what you write."
            )
        where = "pushed as pull requests" if fleet.publish == "pr" else "kept local"
        lines.append(f"Fixes go on new branches, {where}. Nothing is merged.")
        check = check_name(assignment.repo)
        lines.append(f"Each must pass `{check}`." if check else _NO_TESTS)
    if Action.FILE in actions:
        lines.append("Filings go in the run's report and change no file.")
    if Action.LIST in actions:
        lines.append("The list is kept with the run's report and changes no file.")
    if agenda.left_over:
        lines.append(f"Left over for a later run: {count(len(agenda.left_over), 'item')} beyond the batch.")
    if account := agenda.sifted.account():
        lines.append(f"Not offered again: {account}.")
    return "\n".join(lines)


def _section(item: Item, shown: int) -> str:
    lines = [item.label]
    for finding in item.findings[:shown]:
        if len(item.findings) > 1 or item.action is Action.LIST:
            lines.append(f"  {finding.describe()}")
        if finding.source and not finding.source.endswith(finding.title):
            lines.append(f"    │ {finding.source}")
    if rest := len(item.findings[shown:]):
        lines.append(f"  … and {rest} more")
    return "\n".join(one_line(line)[:_LONGEST_LINE] for line in lines)
