"""Running git."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass

from engine.environment import child_environment, redact
from engine.errors import UserError


class GitError(UserError):
    """git refused or failed; the cause holds its own words."""


@dataclass(frozen=True)
class Git:
    """git in one folder. It never prompts, and takes no optional lock."""

    folder: str

    def attempt(
        self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> "subprocess.CompletedProcess[str]":
        """Run it and return how it went. Output is not stripped, and line ends and odd bytes survive."""
        quiet = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *args],
                input=stdin.encode(errors="surrogateescape"),
                env={**child_environment(), **quiet, **(env or {})},
                capture_output=True,
                timeout=timeout,
            )
        except FileNotFoundError as error:
            raise GitError("git is not installed.", "`fleet-command doctor` says how to install it.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git {args[0]} did not answer in {timeout:g} s.") from error
        stdout, stderr = done.stdout.decode(errors="surrogateescape"), done.stderr.decode(errors="replace")
        return subprocess.CompletedProcess(args, done.returncode, stdout, stderr)

    def __call__(
        self, *args: str, stdin: str = "", env: Mapping[str, str] | None = None, timeout: float | None = None
    ) -> str:
        """Its output, less the last newline. Raises GitError if it fails."""
        done = self.attempt(*args, stdin=stdin, env=env, timeout=timeout)
        if done.returncode:
            raise GitError(f"git {args[0]} failed: {redact(done.stderr.strip() or done.stdout.strip())}")
        return done.stdout.removesuffix("\n")

    def fields(self, *args: str, stdin: str = "") -> list[str]:
        """The output of a command that was given `-z`."""
        return [field for field in self(*args, stdin=stdin).split("\0") if field]

    def commit_of(self, ref: str) -> str | None:
        """The commit that `ref` names, if any. `ref` may be any text."""
        if "\0" in ref:
            return None
        done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return done.stdout.strip() if done.returncode == 0 else None

    def is_ancestor(self, ancestor: str, descendant: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", "--", ancestor, descendant).returncode == 0
