"""Removing ended runs' worktrees, but never work."""

import os
from typing import NamedTuple

from engine.conduct.places import PROBES, PROBING, Places
from engine.hosts.git.repository import Repository
from engine.hosts.git.worktrees import discard_worktree, list_worktrees, remove_worktree
from engine.lane.worktrees import THROWAWAY
from engine.store.database import Store
from engine.store.locks import Lock


class Cleaned(NamedTuple):
    path: str
    kept_because: str | None


def clean(store: Store, repository: Repository) -> list[Cleaned]:
    """Branches, logs and reports stay."""
    runs = store.db.execute("SELECT id, token FROM runs WHERE repo = ? AND phase = 'done'", (repository.common_dir,))
    ended = {Places(store.home, run, token).folder for run, token in runs}
    cleaned = []
    for path in sorted(list_worktrees(repository.root), reverse=True):  # one nested in another goes first
        name, _, within = path.removeprefix(store.path("runs", "")).partition(os.sep)
        folder = store.path("runs", name)
        if name and (folder in ended or _is_a_killed_commands(folder)):
            throwaway = within.startswith(PROBES + os.sep) or os.path.basename(path).startswith(THROWAWAY)
            cleaned.append(Cleaned(path, _remove(repository.root, path, throwaway)))
    return cleaned


def discard_probes(root: str, places: Places) -> None:
    """Those that a killed conductor left."""
    for path in list_worktrees(root):
        if path.startswith(places.probes + os.sep):
            discard_worktree(root, path)


def _is_a_killed_commands(folder: str) -> bool:
    lock = Lock(os.path.join(folder, PROBING))
    return os.path.exists(lock.path) and not lock.held()


def _remove(root: str, path: str, throwaway: bool) -> str | None:
    if path == root:
        return "you are in it"
    if not throwaway:
        return remove_worktree(root, path)
    discard_worktree(root, path)
    return None
