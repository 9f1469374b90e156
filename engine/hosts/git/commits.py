"""Committing as the user would: their hooks always run."""

from collections.abc import Sequence

from engine.environment import redact
from engine.hosts.git.command import Git, GitError

_HOOK_LINES_SHOWN = 12


def commit_all(worktree: str, message: str, new: Sequence[str] = ()) -> str | None:
    """Commit every change to tracked files, and return the commit; None if nothing changed.

    An untracked file goes in only if `new` names it or its folder, so what `copy` and `setup` left never does.
    A hook that rewrites files and fails gets one more try. If it refuses, GitError has its words and the changes stay.
    """
    git = Git(worktree)
    stage(git, new)
    staged = git("write-tree")
    for last_try in (False, True):
        if staged == git("rev-parse", "HEAD^{tree}"):
            return None
        done = git.attempt("commit", "--quiet", "--cleanup=whitespace", "--file=-", stdin=message)
        if done.returncode == 0:
            break
        stage(git)
        refused, staged = staged, git("write-tree")
        if last_try or staged == refused:
            words = redact(done.stdout + done.stderr).strip().splitlines()[-_HOOK_LINES_SHOWN:]
            raise GitError("\n".join(["git refused the commit.", *words]))
    return git("rev-parse", "HEAD")


def stage(git: Git, new: Sequence[str] = ()) -> None:
    """Stage the changes to tracked files, and the untracked paths in `new`."""
    git("add", "--update")
    if new:
        paths = "\0".join(f":(literal){path}" for path in new)
        git("add", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths)
