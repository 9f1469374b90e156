"""Moving commits to and from the forge, with git and the user's own credentials for it."""

from engine.hosts.git.command import Git, GitError
from engine.hosts.git.remote import remote_tip
from engine.hosts.github.forge import Forge, Pull

_TIMEOUT_S = 600


def branch_tip(git: Git, forge: Forge, branch: str) -> str:
    """The commit of `branch` on the forge now, with its history here. No ref is written."""
    if not (tip := remote_tip(git, forge.remote, f"refs/heads/{branch}")):
        raise GitError(f"{forge.remote} has no branch {branch}.", f"Push {branch} first.")
    return tip


def fetch_pull(git: Git, forge: Forge, pull: Pull) -> None:
    """Make sure that the pull request's head commit is here. No ref is written."""
    if not git.commit_of(pull.head_commit):
        remote_tip(git, forge.remote, f"refs/pull/{pull.number}/head")


def fetch_branch(git: Git, forge: Forge, branch: str) -> None:
    """Update the remote-tracking ref of `branch`."""
    only_this = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
    refspec = f"+refs/heads/{branch}:refs/remotes/{forge.remote}/{branch}"
    git("fetch", "--quiet", *only_this, "--", forge.remote, refspec, timeout=_TIMEOUT_S)


def push_branch(git: Git, forge: Forge, branch: str) -> None:
    """Push `branch` alone, under its own name and never by force. The user's pre-push hook runs."""
    refspec = f"refs/heads/{branch}:refs/heads/{branch}"
    git("push", "--quiet", "--no-follow-tags", "--", forge.remote, refspec, timeout=_TIMEOUT_S)
