"""Finding the repository, its base branch and its remote."""

import os
import re
from dataclasses import dataclass

from engine.errors import BAD_USAGE, UserError
from engine.hosts.git.command import Git


@dataclass(frozen=True)
class Base:
    branch: str
    commit: str
    behind: int
    """Commits by which it trails its remote, as last fetched."""


@dataclass(frozen=True)
class Repository:
    root: str
    """The checkout that the operator is in."""
    common_dir: str
    """Shared by all of its worktrees, so it is the repository's identity."""

    @classmethod
    def containing(cls, folder: str) -> "Repository":
        done = Git(folder).attempt("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
        if done.returncode:
            raise UserError(
                f"{folder} is not in a git repository's work tree ({done.stderr.strip().removeprefix('fatal: ')}).",
                "Change to a repository, or try `fleet-command demo`.",
                exit_code=BAD_USAGE,
            )
        root, common_dir = done.stdout.splitlines()
        return cls(root, os.path.realpath(common_dir))

    @property
    def git(self) -> Git:
        return Git(self.root)

    def remote(self, branch: str | None = None) -> str | None:
        """The remote that `branch` tracks, else `origin`, else the only one."""
        remotes = self.git("remote").split()
        if len(remotes) < 2:
            return next(iter(remotes), None)
        tracked = self.git.attempt("config", f"branch.{branch}.remote").stdout.strip()
        return next((name for name in (tracked, "origin") if name in remotes), None)

    def name(self) -> str:
        """`owner/name` from a hosted remote, else the folder's name."""
        remote = self.remote()
        url = self.git("remote", "get-url", "--", remote) if remote else ""
        hosted = re.fullmatch(r"(?:\w+://[^/]+/|[^/:]+:)(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)
        return hosted[1] if hosted and not url.startswith("file:") else os.path.basename(self.root)

    def base(self, configured: str | None) -> Base:
        """`configured`, else the remote's default branch, else the checked-out one."""
        if not self.git("rev-list", "--max-count=1", "--all"):
            raise UserError(f"{self.root} has no commits.", "Commit something first.", exit_code=BAD_USAGE)
        branch = configured or self._remote_default() or self._checked_out()
        remote = self.remote(branch)
        upstream = self.git.commit_of(f"refs/remotes/{remote}/{branch}") if remote else None
        commit = self.git.commit_of(f"refs/heads/{branch}") or upstream
        # `main~1` and `HEAD` resolve too, but the merge audit would watch a branch that is not there.
        if not commit or self.git.attempt("check-ref-format", "--branch", branch).stdout != f"{branch}\n":
            raise UserError(
                f"The base branch {branch!r} does not exist.",
                "Name a branch, without its remote, as `base` under [repo] in fleet-command.toml.",
                exit_code=BAD_USAGE,
            )
        return Base(branch, commit, int(self.git("rev-list", "--count", f"{commit}..{upstream}")) if upstream else 0)

    def require_identity(self) -> None:
        """Lanes commit, so git must know as whom."""
        if any(self.git.attempt("var", f"GIT_{who}_IDENT").returncode for who in ("AUTHOR", "COMMITTER")):
            raise UserError(
                "git has no identity here, so lanes could not commit.",
                'Set one: git config --global user.name "Your Name" && git config --global user.email you@example.com',
                exit_code=BAD_USAGE,
            )

    def _remote_default(self) -> str | None:
        if not (remote := self.remote()):
            return None
        head = self.git.attempt("symbolic-ref", "--quiet", f"refs/remotes/{remote}/HEAD").stdout.strip()
        return head.removeprefix(f"refs/remotes/{remote}/") if head and self.git.commit_of(head) else None

    def _checked_out(self) -> str:
        if branch := self.git("branch", "--show-current"):
            return branch
        raise UserError(
            "HEAD is detached and no base branch is configured.",
            "Check out a branch, or set `base` under [repo] in fleet-command.toml.",
            exit_code=BAD_USAGE,
        )
