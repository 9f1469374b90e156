"""Asking git about a worktree's files and their recent history."""

from collections import Counter
from collections.abc import Sequence

from engine.hosts.git.command import Git

_REGULAR_FILE = "100"
_RECENT_COMMITS = 500


def tracked_files(worktree: str) -> list[str]:
    """Tracked regular files: no links or submodules."""
    entries = Git(worktree).fields("ls-files", "--stage", "-z")
    return [entry.partition("\t")[2] for entry in entries if entry.startswith(_REGULAR_FILE)]


def marked_files(worktree: str, files: Sequence[str], *attributes: str) -> set[str]:
    """Those of `files` for which .gitattributes sets one of `attributes`."""
    fields = Git(worktree)("check-attr", "--stdin", "-z", *attributes, stdin="\0".join(files)).split("\0")
    return {path for path, value in zip(fields[::3], fields[2::3], strict=False) if value in ("set", "true")}


def recent_changes(worktree: str) -> Counter[str]:
    """How many of the latest commits changed each file."""
    options = ("--no-show-signature", "--no-renames", "--format=", "--name-only", "-z")
    return Counter(Git(worktree).fields("log", f"--max-count={_RECENT_COMMITS}", *options))


def recent_subjects(worktree: str) -> list[str]:
    return Git(worktree).fields("log", "--max-count=20", "--no-merges", "--no-show-signature", "--format=%s", "-z")
