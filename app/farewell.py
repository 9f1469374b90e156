"""What stays in the terminal after the console has closed."""

import os
import shlex
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from engine.environment import executable
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.store.database import Store
from widgets.notices import conductor_is_dead

if TYPE_CHECKING:
    from engine.conduct.view import RunView


def farewell(repository: Repository, run: int | None) -> str:
    """How the run stands now, and how to come back. Raises UserError for a run that an error ended."""
    from engine.conduct.runs import load_view

    if run is None:
        return "No run was started."
    with Store() as store:
        return standing(repository, load_view(store, run))


def standing(repository: Repository, view: "RunView") -> str:
    command = _command(repository)
    if conductor_is_dead(view):
        return f"Run {view.run} has no conductor. Resume it with:\n  {command} resume"
    if view.phase != "done":
        state = {"confirm": "awaits your authorization", "halted": "is halted"}.get(view.phase, "goes on")
        return f"Run {view.run} {state}. Come back to it with:\n  {command}"
    if view.has_report:
        return f"Run {view.run} has ended. Print its report with:\n  {command} report {view.run}"
    if view.error:
        raise UserError(view.error)
    return ending(view)


def ending(view: "RunView") -> str:
    """Where a run that has no report and no error stopped."""
    if view.setup.dry_run and view.plan:
        return f"Dry run {view.run} stopped after the plan was authorized. No lane was started, so there is no report."
    return f"Run {view.run} was stopped before authorization. No lane was started, so there is no report."


def _command(repository: Repository) -> str:
    """As the operator's shell needs it: the demo's repository is not in its folder, nor a checkout on its PATH."""
    program = "fleet-command" if shutil.which("fleet-command") else shlex.quote(executable())
    inside = Path(os.environ.get("PWD", "/")).resolve().is_relative_to(repository.root)
    return program if inside else f"cd {shlex.quote(repository.root)} && {program}"
