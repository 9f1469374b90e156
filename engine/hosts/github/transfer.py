"""Moving commits to and from the forge, with git and the user's own credentials for it."""

from engine.hosts.git.command import Git
from engine.hosts.github.forge import Forge, Pull

_TIMEOUT_S = 600


def fetch_branch(git: Git, forge: Forge, branch: str) -> str:
    """Update the remote-tracking ref of `branch`, and return its commit."""
    tracking = f"refs/remotes/{forge.remote}/{branch}"
    _fetch(git, forge, f"+refs/heads/{branch}:{tracking}")
    return git("rev-parse", "--verify", tracking)


def fetch_pull(git: Git, forge: Forge, pull: Pull) -> None:
    """Make sure that the pull request's head commit is here."""
    if not git.commit_of(pull.head_commit):
        _fetch(git, forge, f"refs/pull/{pull.number}/head")


def push_branch(git: Git, forge: Forge, branch: str) -> None:
    """Push `branch` alone, under its own name and never by force. The user's pre-push hook runs."""
    refspec = f"refs/heads/{branch}:refs/heads/{branch}"
    git("push", "--quiet", "--no-follow-tags", "--", forge.remote, refspec, timeout=_TIMEOUT_S)


def _fetch(git: Git, forge: Forge, refspec: str) -> None:
    only_this = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    git("fetch", "--quiet", *only_this, "--", forge.remote, refspec, timeout=_TIMEOUT_S)
