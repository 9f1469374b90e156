"""What a ref changes, for people to read."""

from engine.errors import UserError
from engine.hosts.git.command import Git


def diff_since_fork(root: str, base: str, ref: str) -> str:
    """The patch of `ref` since it left `base`. It runs no diff driver and writes no index."""
    git = Git(root)
    start, tip = git.commit_of(base), git.commit_of(ref)
    if not start or not tip:
        raise UserError(f"{ref if start else base} is not in this repository, so there is no diff to show.")
    fork = git.attempt("merge-base", start, tip).stdout.strip() or start
    return git("-c", "core.quotePath=false", "diff-tree", "--patch", "--find-renames", fork, tip)
