"""Looking at a remote unattended: no prompt, a time limit, and no ref or FETCH_HEAD written."""

from engine.hosts.git.command import Git, GitError
from engine.hosts.process import run_captured

LOOK_LIMIT_S = 15.0
FETCH_LIMIT_S = 120.0

_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_OBJECTS_ONLY = (
    *("--refmap=", "--no-write-fetch-head", "--no-tags", "--no-prune", "--no-recurse-submodules"),
    *("--no-auto-maintenance", "--no-write-commit-graph"),
)


def remote_tip(git: Git, remote: str, ref: str) -> str | None:
    """The commit of `ref` on `remote` now, with its history fetched. None if it has no such ref; else GitError."""
    listed = _ask(git, LOOK_LIMIT_S, "ls-remote", "--", remote, ref)
    tip = next((line.split()[0] for line in listed.splitlines() if line.endswith(f"\t{ref}")), None)
    if tip and not git.commit_of(tip):
        _ask(git, FETCH_LIMIT_S, "fetch", "--quiet", *_OBJECTS_ONLY, "--", remote, ref)
        if not git.commit_of(tip):
            raise GitError(f"{ref} was rewritten on {remote} while it was fetched.")
    return tip


def _ask(git: Git, limit: float, *args: str) -> str:
    # In a session of its own, ssh has no terminal to prompt on, and it ends with git at the limit.
    finished = run_captured(["git", *args], git.folder, env=_UNATTENDED, timeout=limit)
    if not finished.ok:
        how, *said = finished.failure().splitlines()
        raise GitError(f"git {args[0]} {how}" + (f" ({said[0]})" if said else ""))
    return finished.stdout
