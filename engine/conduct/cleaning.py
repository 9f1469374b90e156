"""Removing ended runs' worktrees, but never work."""

import os
from typing import NamedTuple

from engine.conduct.places import Places
from engine.hosts.git.repository import Repository
from engine.hosts.git.worktrees import list_worktrees, remove_worktree
from engine.store.database import Store


class Cleaned(NamedTuple):
    path: str
    kept_because: str | None


def clean(store: Store, repository: Repository) -> list[Cleaned]:
    """Branches, logs and reports stay."""
    runs = store.db.execute("SELECT id, token FROM runs WHERE repo = ? AND phase = 'done'", (repository.common_dir,))
    ended = {Places(store.home, run, token).folder for run, token in runs}
    all_runs = store.path("runs")

    def run_folder(path: str) -> str:
        return os.path.join(all_runs, os.path.relpath(path, all_runs).split(os.sep)[0])

    ours = [path for path in list_worktrees(repository.root) if run_folder(path) in ended]
    return [
        Cleaned(path, "you are in it" if path == repository.root else remove_worktree(repository.root, path))
        for path in sorted(ours, reverse=True)  # one nested in another goes first
    ]
