"""The repository of the current folder, and its latest run."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from engine.environment import child_environment
from engine.errors import UserError
from engine.store.database import Store

if TYPE_CHECKING:
    from engine.conduct.steering import Steering
    from engine.hosts.git.repository import Repository


def repository() -> "Repository":
    from engine.hosts.git.repository import Repository

    for name in os.environ.keys() - child_environment().keys():  # GitPython's children inherit ours as it is
        del os.environ[name]
    return Repository.containing(os.getcwd())


def latest() -> tuple[Store, int]:
    from engine.conduct.status import latest_run

    here, store = repository(), Store()
    if not (run := latest_run(store, here.common_dir)):
        raise UserError(f"{here.root} has had no run.", "Start one with `fleet-command run`.")
    return store, run


@contextmanager
def steering() -> Iterator["Steering"]:
    """For saying something to the latest run. If no conductor is there to hear it, the operator is told."""
    from engine.conduct.steering import Steering

    steer = Steering(*latest())
    yield steer
    if steer.unheard():
        print("Recorded, but the conductor is dead: it takes effect after `fleet-command resume`.", file=sys.stderr)
