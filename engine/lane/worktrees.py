"""A worktree that is ready to work in."""

import os
import shutil
import threading

from engine.config.copies import files_to_copy
from engine.config.model import RepoSettings
from engine.errors import UserError
from engine.hosts.git.ref_trace import UNTRACED
from engine.hosts.git.worktrees import add_worktree, bring_hooks
from engine.hosts.process import argv_of, run_captured

THROWAWAY = "fleet-command-throwaway-"
"""Starts the name of a worktree that holds nobody's work, so `clean` may discard it even if it is half removed."""


def prepare_worktree(
    root: str,
    path: str,
    commit: str,
    settings: RepoSettings,
    branch: str | None = None,
    cancel: threading.Event | None = None,
) -> None:
    """Add it, then furnish it."""
    add_worktree(root, path, commit, branch)
    furnish_worktree(root, path, settings, cancel)


def furnish_worktree(root: str, path: str, settings: RepoSettings, cancel: threading.Event | None = None) -> None:
    """Bring the user's hooks and the `copy` files, then run `setup`: untraced, as it may install hooks."""
    bring_hooks(root, path)
    for entry in settings.copied:
        for name in files_to_copy(root, entry):
            _copy(os.path.join(root, name), os.path.join(path, name))
    if settings.setup and not (setup := run_captured(argv_of(settings.setup), path, env=UNTRACED, cancel=cancel)).ok:
        raise UserError(f"repo.setup {setup.failure()}")


def _copy(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target.rstrip(os.sep)), exist_ok=True)
    if os.path.isdir(source):
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
