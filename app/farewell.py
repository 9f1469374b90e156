"""What stays in the terminal after the console has closed."""

import os
import shlex
from typing import TYPE_CHECKING

from engine.errors import UserError
from engine.hosts.git.repository import Repository
from widgets.notices import conductor_is_dead

if TYPE_CHECKING:
    from engine.conduct.view import RunView


def farewell(repository: Repository, view: "RunView | None") -> str:
    """How the run stands and how to come back. Raises UserError for a run that an error ended."""
    inside = os.path.commonpath([os.getcwd(), repository.root]) == repository.root
    command = "fleet-command" if inside else f"cd {shlex.quote(repository.root)} && fleet-command"
    if view is None:
        return f"See whether a run has started: {command} status"
    if conductor_is_dead(view):
        return f"Run {view.run} has no conductor. Resume it: {command} resume"
    if view.phase != "done":
        standing = {"confirm": "awaits your authorization", "halted": "is halted"}.get(view.phase, "goes on")
        return f"Run {view.run} {standing}.\n  Come back: {command}\n  Stop it:   {command} stop"
    if view.has_report:
        return f"Run {view.run} has ended. Its report: {command} report {view.run}"
    if view.error:
        raise UserError(view.error)
    return ending(view)


def ending(view: "RunView") -> str:
    """Where a run that has no report and no error stopped."""
    if view.setup.dry_run and view.plan:
        return f"Dry run {view.run} stopped after the plan was authorized. No lane was started, so there is no report."
    return f"Run {view.run} was stopped before authorization. No lane was started, so there is no report."
