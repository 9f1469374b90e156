"""Trying a change in a worktree that is reused: it ends as a commit or as a patch, and the worktree ends clean."""

import os
from pathlib import Path, PurePosixPath

from engine.hosts.git.command import Git
from engine.hosts.git.commits import commit_all, stage

_LITTER = frozenset({"__pycache__", "node_modules", ".DS_Store", ".coverage"})
"""What running tools leaves in a project that does not ignore it."""


class Attempt:
    """Work on top of `start`. It stays on a detached HEAD, so no branch exists until one is wanted."""

    def __init__(self, worktree: str, start: str) -> None:
        self.git = Git(worktree)
        self.start = start
        self._furniture: set[str] = set()
        self._commit: str | None = None

    def begin(self) -> None:
        """Go to `start`. Untracked files that are here now came from `copy` or `setup`, and are never committed."""
        self._check_out_start()
        self.spare_untracked()

    def spare_untracked(self) -> None:
        """Treat what is untracked now as no part of the work."""
        self._furniture = {path.removesuffix("/") for path in self._untracked("--directory", "--no-empty-directory")}

    def commit(self, message: str) -> str | None:
        """All that was done as one commit on `start`, however it was staged or committed. None if nothing was."""
        self._detach()
        self._commit = commit_all(self.git.folder, message, self._new_files())
        return self._commit

    def save_patch(self, path: str) -> bool:
        """Write all that was done to `path`, for `git apply`. False if nothing was."""
        if not self._commit:
            self._detach()
            stage(self.git, self._new_files())
        done = self._commit or self.git("write-tree")
        patch = self.git.attempt("diff-tree", "--binary", "--patch", self.start, done).stdout
        if patch:
            Path(path).write_bytes(patch.encode(errors="surrogateescape"))
        return bool(patch)

    def rewind(self) -> None:
        """Back to how it was at the beginning."""
        self._check_out_start()
        for path in self._made():
            if not path.endswith("/"):  # a nested repository is left alone
                os.unlink(os.path.join(self.git.folder, path))

    def _check_out_start(self) -> None:
        self.git("update-ref", "--no-deref", "HEAD", "HEAD")
        self.git("reset", "--quiet")
        self.git("reset", "--quiet", "--hard", "--no-recurse-submodules", self.start)

    def _detach(self) -> None:
        """A fix may have checked a branch out, and that branch is not ours to move."""
        self.git("update-ref", "--no-deref", "HEAD", self.start)
        self.git("reset", "--quiet")

    def _new_files(self) -> list[str]:
        return [path for path in self._made() if _LITTER.isdisjoint(path.split("/"))]

    def _made(self) -> list[str]:
        return [
            path
            for path in self._untracked()
            if self._furniture.isdisjoint([path.removesuffix("/"), *map(str, PurePosixPath(path).parents)])
        ]

    def _untracked(self, *options: str) -> list[str]:
        return self.git.fields("ls-files", "-z", "--others", "--exclude-standard", *options)
