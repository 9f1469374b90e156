"""What CI says of a branch: Actions workflows, other apps' check runs, and commit statuses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import quote

from pydantic import AliasPath, Field

from engine.hosts.github.forge import Forge
from engine.hosts.github.model import CiRun, Document

_RED = ("failure", "timed_out", "startup_failure", "error")
_GREEN = "success"
_RECENT_RUNS = 10
_CALLS_AT_ONCE = 4
# Bots that answer comments also run on the default branch, and so does a fork's pull request from its own `main`.
_TESTS_THE_BRANCH = ("push", "schedule", "workflow_dispatch", "workflow_run", "repository_dispatch")


class Health(StrEnum):
    GREEN = "green"
    RED = "red"
    FLAKY = "flaky"


@dataclass(frozen=True)
class CiCheck:
    name: str
    health: Health
    link: str | None = None
    run: str | None = None
    """The link to the Actions run that shows it."""
    failed_jobs: list[str] = field(default_factory=list)


class _Workflow(Document):
    id: int
    name: str
    state: str


class _Workflows(Document):
    workflows: list[_Workflow]


class _Runs(Document):
    workflow_runs: list[CiRun]


class _Result(Document):
    """A job or a check run."""

    name: str
    conclusion: str | None
    html_url: str | None = None
    app: str | None = Field(None, validation_alias=AliasPath("app", "slug"))


class _Jobs(Document):
    jobs: list[_Result]


class _CheckRuns(Document):
    check_runs: list[_Result]


class _Status(Document):
    context: str
    state: str
    target_url: str | None = None


class _Statuses(Document):
    statuses: list[_Status]


class _Branch(Document):
    tip: str = Field(validation_alias=AliasPath("commit", "sha"))


def read_ci(forge: Forge, branch: str) -> list[CiCheck]:
    """Each check that has passed or failed on `branch`. One that is running, cancelled or skipped says nothing."""
    forge.project()  # raises unless we can see the repository, so that a 404 below means "none"
    api, home = forge.api, forge.address.path
    if not (pushed := api.find(f"{home}/branches/{quote(branch)}", _Branch)):
        return []
    listed = [workflow for page in api.pages(f"{home}/actions/workflows", _Workflows) for workflow in page.workflows]
    active = [workflow for workflow in listed if workflow.state == "active"]
    with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
        checks = list(pool.map(lambda workflow: _read_workflow(forge, workflow, branch), active))
    for runs in api.pages(f"{home}/commits/{pushed.tip}/check-runs", _CheckRuns):
        checks += [
            _check(run.name, run.conclusion, run.html_url) for run in runs.check_runs if run.app != "github-actions"
        ]
    for page in api.pages(f"{home}/commits/{pushed.tip}/status", _Statuses):
        checks += [_check(status.context, status.state, status.target_url) for status in page.statuses]
    return [check for check in checks if check]


def _check(name: str, result: str | None, link: str | None) -> CiCheck | None:
    return CiCheck(name, Health.RED if result in _RED else Health.GREEN, link) if result in (*_RED, _GREEN) else None


def _read_workflow(forge: Forge, workflow: _Workflow, branch: str) -> CiCheck | None:
    path = f"{forge.address.path}/actions/workflows/{workflow.id}/runs"
    latest = next(forge.api.pages(path, _Runs, branch=branch, exclude_pull_requests="true"), None)
    runs = [run for run in latest.workflow_runs if run.event in _TESTS_THE_BRANCH] if latest else []
    if not (recent := [run for run in runs if run.conclusion in (*_RED, _GREEN)][:_RECENT_RUNS]):
        return None
    if recent[0].conclusion in _RED:
        pages = forge.api.pages(f"{forge.address.path}/actions/runs/{recent[0].id}/jobs", _Jobs)
        failed = [job.name for page in pages for job in page.jobs if job.conclusion in _RED]
        return CiCheck(workflow.name, Health.RED, recent[0].url, recent[0].url, failed)
    if flaky := _flaky_run(forge, recent):
        return CiCheck(workflow.name, Health.FLAKY, flaky.url, flaky.url)
    return CiCheck(workflow.name, Health.GREEN)


def _flaky_run(forge: Forge, runs: list[CiRun]) -> CiRun | None:
    """A run whose commit both failed and passed: in two runs for one event, or in two attempts of one run."""
    passed = {(run.head_commit, run.event) for run in runs if run.conclusion == _GREEN}
    for run in runs:
        if run.conclusion in _RED and (run.head_commit, run.event) in passed:
            return run
        if run.conclusion == _GREEN and run.attempt > 1:
            before = forge.api.find(f"{forge.address.path}/actions/runs/{run.id}/attempts/{run.attempt - 1}", CiRun)
            if before and before.conclusion in _RED:
                return run
    return None
