"""Making worktrees, and removing them without losing work."""

import filecmp
import hashlib
import os
import re
import shutil
from contextlib import suppress

import git

from engine.environment import redact
from engine.hosts.git.command import Git, GitError
from engine.hosts.git.ref_trace import UNTRACED
from engine.store.home import state_home
from engine.store.locks import Lock

_LEFT_DETACHED = re.compile(r"^checkout: moving from ([0-9a-f]{40,64}) ", re.MULTILINE)


def add_worktree(root: str, path: str, commit: str, branch: str | None = None) -> None:
    """Check `commit` out at `path`, on the new `branch` or detached."""
    _worktree(root, "add", "--no-checkout", *(["-b", branch] if branch else ["--detach"]), "--", path, commit)
    Git(path)("checkout", "--force", "--quiet")  # the slow part, so outside the lock


def discard_worktree(root: str, path: str) -> None:
    """Remove a worktree that is ours and holds nobody's work, whatever is in it, even if it was half made."""
    shutil.rmtree(path, ignore_errors=True)  # the slow part, so outside the lock
    with suppress(GitError):  # it may never have been registered
        _worktree(root, "remove", "--force", "--force", "--", path)


def remove_worktree(root: str, path: str) -> str | None:
    """Remove a worktree unless that would lose something; then say what."""
    try:
        if unsaved := _unsaved_work(root, path):
            return unsaved
        for copy in _untracked(path):
            os.unlink(os.path.join(path, copy))
        _worktree(root, "remove", "--", path)
    except GitError as error:
        return error.cause
    return None


def list_worktrees(root: str) -> list[str]:
    fields = Git(root).fields("worktree", "list", "--porcelain", "-z")
    return [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]


def bring_hooks(root: str, path: str) -> None:
    """Copy an untracked hooks folder, such as husky's: where it is absent, git skips the hooks silently."""
    hooks = Git(root).attempt("config", "--type=path", "core.hooksPath", env=UNTRACED).stdout.strip()
    source, target = os.path.join(root, hooks), os.path.join(path, hooks)
    if hooks and os.path.isdir(source) and os.path.realpath(target).startswith(os.path.realpath(path) + os.sep):
        shutil.copytree(source, target, dirs_exist_ok=True, copy_function=_copy_if_absent)


def drop_unused_branch(root: str, path: str, branch: str, commit: str) -> None:
    """Delete a `branch` that we made at `commit` if it never moved, detaching the worktree at `path` from it."""
    if Git(root).commit_of(f"refs/heads/{branch}") != commit:
        return
    if Git(path).attempt("branch", "--show-current").stdout.strip() == branch:
        Git(path)("update-ref", "--no-deref", "HEAD", commit)
    with git.Repo(root) as repo, suppress(git.GitCommandError):  # another worktree may have taken it up
        repo.delete_head(branch, force=True)


def _worktree(root: str, *args: str) -> None:
    """One at a time in each repository: git's bookkeeping for worktrees races with itself."""
    try:
        with git.Repo(root) as repo:
            name = hashlib.sha256(os.fsencode(os.path.realpath(repo.common_dir))).hexdigest()[:16]
            with Lock(os.path.join(state_home(), "locks", f"worktrees-{name}")):
                repo.git.worktree(*args)
    except git.GitCommandError as error:
        said = redact(error.stderr.strip().removeprefix("stderr: ").strip("'"))
        raise GitError(f"git worktree {args[0]} failed: {said}") from error
    except (git.NoSuchPathError, git.InvalidGitRepositoryError) as error:
        raise GitError(f"{root} is no longer a git repository.") from error


def _unsaved_work(root: str, path: str) -> str | None:
    if not os.path.exists(path):
        return None
    here = Git(path)
    if here("status", "--porcelain", "--untracked-files=no"):
        return "it has uncommitted changes"
    if own := [name for name in _untracked(path) if not _same_file(os.path.join(root, name), os.path.join(path, name))]:
        return f"it has untracked files, such as {own[0]}"
    tips = ["HEAD", *_LEFT_DETACHED.findall(here.attempt("reflog", "show", "--format=%gs", "HEAD").stdout)]
    if lost := here("rev-list", "-1", "--no-merges", "--ignore-missing", *tips, "--not", "--glob=refs/*"):
        return f"commit {lost[:12]} is on no branch"
    return None


def _untracked(path: str) -> list[str]:
    return Git(path).fields("ls-files", "-z", "--others", "--exclude-standard") if os.path.exists(path) else []


def _same_file(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def _copy_if_absent(source: str, target: str) -> None:
    if not os.path.lexists(target):
        shutil.copy2(source, target)
