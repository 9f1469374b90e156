"""Removing ended runs' worktrees, but never work."""

import os
from typing import NamedTuple

from engine.conduct.places import PROBING, Places
from engine.hosts.git.repository import Repository
from engine.hosts.git.worktrees import discard_worktree, list_worktrees, remove_worktree
from engine.store.database import Store
from engine.store.locks import Lock


class Cleaned(NamedTuple):
    path: str
    kept_because: str | None


def clean(store: Store, repository: Repository) -> list[Cleaned]:
    """Branches, logs and reports stay."""
    runs = store.db.execute("SELECT id, token FROM runs WHERE repo = ? AND phase = 'done'", (repository.common_dir,))
    ended = {Places(store.home, run, token).folder for run, token in runs}
    all_runs = store.path("runs")

    def run_folder(path: str) -> str:
        return os.path.join(all_runs, path.removeprefix(all_runs + os.sep).split(os.sep)[0])

    def is_left_by_a_probe(path: str) -> bool:
        lock = Lock(os.path.join(run_folder(path), PROBING))
        return os.path.exists(lock.path) and not lock.held()

    worktrees = list_worktrees(repository.root)
    for path in (left := list(filter(is_left_by_a_probe, worktrees))):
        discard_worktree(repository.root, path)
    ours = [path for path in worktrees if run_folder(path) in ended]
    return [Cleaned(path, None) for path in left] + [
        Cleaned(path, "you are in it" if path == repository.root else remove_worktree(repository.root, path))
        for path in sorted(ours, reverse=True)  # one nested in another goes first
    ]
