"""The `checks` fleet: whether the base branch's tests can be trusted. It files what is red or flaky."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from engine.environment import redact
from engine.errors import UserError
from engine.fleets import client
from engine.fleets.pane import GREEN, RED, YELLOW, say, step
from engine.fleets.project_check import check_commit, check_name, failing_tests, run_check
from engine.hosts.git.repository import Repository
from engine.hosts.github.ci import CiCheck, Health, read_ci
from engine.hosts.github.forge import ForgeUnavailable, forge_of
from engine.hosts.process import Finished
from engine.lane.documents import Assignment, Evidence, Filing, Handoff, Status
from engine.lane.worktrees import furnish_worktree
from engine.text import count, one_line, some_of

_NAMED_IN_A_BODY = 200
_OUTPUT_LINES = 40


@dataclass
class Reading:
    troubles: list[Filing] = field(default_factory=list)
    """One for each red or flaky check, however many of its tests or jobs fail."""
    source: str = ""
    """What was read. Empty if nothing was."""
    unavailable: list[str] = field(default_factory=list)

    def items(self) -> dict[str, Filing]:
        return {f"check-{number}": trouble for number, trouble in enumerate(self.troubles, 1)}


def read_checks(assignment: Assignment, run_own_check: Callable[[], Finished | None]) -> Reading:
    """GitHub's results for the base branch if it has any, else the project's own check."""
    reading, branch = Reading(), assignment.base_branch
    try:
        forge = forge_of(Repository.containing(assignment.root), branch)
        if checks := read_ci(forge, branch) if forge else []:
            troubles = [_ci_trouble(check, branch) for check in checks if check.health is not Health.GREEN]
            return Reading(troubles, f"{count(len(checks), 'check')} on GitHub")
    except ForgeUnavailable as error:
        reading.unavailable.append(" ".join(str(error).split()))
    try:
        finished = run_own_check() if assignment.repo.check else None
    except UserError as error:
        reading.unavailable.append(f"The check could not be run: {error.cause}")
        return reading
    if finished:
        reading.source = f"`{check_name(assignment.repo)}`"
        reading.troubles += [] if finished.ok else [_own_trouble(reading.source, finished, branch)]
    return reading


def probe(assignment: Assignment) -> dict[str, object]:
    def run_here() -> Finished | None:
        furnish_worktree(assignment.root, os.getcwd(), assignment.repo)  # a probe's worktree comes bare
        return run_check(assignment.repo, os.getcwd())

    reading = read_checks(assignment, run_here)
    if not reading.source and not reading.unavailable:
        on_github = forge_of(Repository.containing(assignment.root), assignment.base_branch)
        why = f"GitHub has no finished CI run on {assignment.base_branch}" if on_github else "No remote is on GitHub"
        return {"depth": None, "missing": f"{why}, and there is no `check` under [repo]"}
    return {
        "depth": len(reading.troubles),
        "items": [{"id": item, "title": trouble.title} for item, trouble in reading.items().items()],
        "unavailable": reading.unavailable,
        **({"note": f"{reading.source} passed"} if reading.source and not reading.troubles else {}),
    }


def run_lane() -> None:
    assignment = client.await_assignment()
    step(assignment.base_branch, "reading its checks")
    reading = read_checks(assignment, lambda: check_commit(assignment, assignment.base))
    for why in reading.unavailable:
        say("?", YELLOW, "unread", why)
    for trouble in reading.troubles:
        say("✗", RED, trouble.title)
    if reading.troubles:
        client.done(quiet=not _file_ticked(assignment, reading))
    elif reading.unavailable:
        summary, why = "CI could not be read.", "\n".join(reading.unavailable)
        client.handoff(Handoff(status=Status.BLOCKED, fleet=assignment.fleet, item="ci", summary=summary, blocker=why))
        client.done()
    else:
        say("✓", GREEN, f"{reading.source} passed" if reading.source else "There is no check to read.")
        client.done(quiet=True)


def _file_ticked(assignment: Assignment, reading: Reading) -> bool:
    """Present the troubles and file those that are ticked. False if none is."""
    items = reading.items()
    question = f"{count(len(items), 'check')} on {assignment.base_branch} cannot be trusted. Tick what to file."
    details = [f"{trouble.title}\n{(trouble.body or '')[:3000]}" for trouble in reading.troubles[:20]]
    text = "\n\n".join([question, *details, *reading.unavailable])
    answer = client.gate(text, items={item: one_line(trouble.title) for item, trouble in items.items()})
    client.file([items[item] for item in answer.items])
    for item in answer.items:
        trouble = items[item]
        proof = Evidence(kind="ci", ref=trouble.ref) if trouble.ref else Evidence(kind="filing", ref=trouble.title)
        summary = f"Filed: {trouble.title}"
        client.handoff(
            Handoff(status=Status.DONE, fleet=assignment.fleet, item=item, summary=summary, evidence=[proof])
        )
    say("✓", GREEN, f"Filed {len(answer.items)} of {len(items)}.")
    return bool(answer.items)


def _ci_trouble(check: CiCheck, branch: str) -> Filing:
    flaky = "The same commit both failed and passed." if check.health is Health.FLAKY else ""
    return Filing(
        title=redact(f"{check.name} is {check.health} on {branch}{_first_few(check.failed_jobs)}"),
        rule=f"{check.health}-check",
        body=redact("\n".join(filter(None, [flaky, *_bullets(check.failed_jobs), check.link]))) or None,
        ref=check.run,
    )


def _own_trouble(name: str, finished: Finished, branch: str) -> Filing:
    tests = failing_tests(finished)
    return Filing(
        title=f"{name} is red on {branch}{_first_few(tests)}",
        rule=f"{Health.RED}-check",
        body="\n".join([*_bullets(tests), f"It {finished.failure(_OUTPUT_LINES)}"]),
    )


def _first_few(names: list[str]) -> str:
    return f": {some_of(names)}" if names else ""


def _bullets(names: list[str]) -> list[str]:
    return [f"- {name}" for name in names[:_NAMED_IN_A_BODY]]
