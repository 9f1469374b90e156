"""Refs and their histories, each read in one call."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from engine.hosts.git.command import Git

BRANCHES = "refs/heads/"
REMOTES = "refs/remotes/"
STASH = "refs/stash"

_AUTHORED = re.compile(r"commit( \((initial|amend)\))?:")
_DERIVED = re.compile(
    r"(commit \([\w-]+\)|am|revert):|cherry-pick: (?!fast-forward$)"
    r"|(rebase|pull)\b.* \((pick|reword|edit|squash|fixup|merge|continue)\):"
    r"|(merge|pull)\b.*: (Merge made by |In-index merge)"
)


class RefUpdate(NamedTuple):
    """A ref was set to a commit. git's messages here are not translated."""

    ref: str
    commit: str
    message: str

    @property
    def authors(self) -> bool:
        """The commit is new, and no copy of another."""
        return bool(_AUTHORED.match(self.message))

    @property
    def creates(self) -> bool:
        """The command made the commit, as opposed to moving the ref to one that existed."""
        return self.authors or bool(_DERIVED.match(self.message))

    @property
    def pulls(self) -> bool:
        return self.message.startswith("pull")

    @property
    def fetches(self) -> bool:
        """The commit came from another repository as it is."""
        return self.message.startswith("fetch") or (self.pulls and not self.creates)

    @property
    def pushes(self) -> bool:
        return self.message == "update by push"


class LogEntry(NamedTuple):
    update: RefUpdate
    at: int


def short_name(ref: str) -> str:
    """`refs/heads/a` is `a`, and `refs/remotes/origin/a` is `origin/a`."""
    return ref.split("/", 2)[-1]


def branch_name(ref: str) -> str:
    """Both `refs/heads/a` and `refs/remotes/origin/a` are `a`."""
    return ref.split("/", 3 if ref.startswith(REMOTES) else 2)[-1]


def read_refs(git: Git) -> dict[str, str]:
    """Every branch and remote-tracking branch by its full name, with its commit."""
    listed = git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", BRANCHES, REMOTES)
    rows = (line.split(" ") for line in listed.split("\n") if line)
    return {name: commit for name, commit, alias_of in rows if not alias_of}


def branch_tips(git: Git, remote: str | None) -> dict[str, str]:
    """Each branch's commit, by the names that it goes by. A local branch hides `remote`'s of the same name."""
    refs = read_refs(git)
    prefixes = ("", REMOTES, f"{REMOTES}{remote}/", BRANCHES)
    return {ref[len(prefix) :]: tip for prefix in prefixes for ref, tip in refs.items() if ref.startswith(prefix)}


def read_reflogs(git: Git, refs: Collection[str]) -> dict[str, list[LogEntry]]:
    """The log of each of `refs`, oldest first. It is empty for one that has none or does not exist."""
    logs: dict[str, list[LogEntry]] = defaultdict(list)
    if not refs:
        return logs
    options = ("--walk-reflogs", "--no-show-signature", "--ignore-missing", "--date=unix", "--format=%H %gD %gs", "-z")
    for line in reversed(git.fields("log", *options, "--stdin", "--", stdin="".join(f"{ref}\n" for ref in refs))):
        commit, selector, message = line.split(" ", 2)
        ref, _, at = selector.removesuffix("}").rpartition("@{")
        logs[ref].append(LogEntry(RefUpdate(ref, commit, message), int(at)))
    return logs


def commit_before_log(git: Git, ref: str, log: Collection[LogEntry]) -> str | None:
    """What the first entry of `ref`'s whole `log` moved it from. None if that entry created it."""
    return git.commit_of(f"{ref}@{{{len(log)}}}")


def worktree_heads(common_dir: str) -> dict[str, str]:
    """The real path of each linked worktree, by the name that its HEAD has in every other worktree."""
    heads = {}
    with suppress(FileNotFoundError):
        for entry in os.scandir(os.path.join(common_dir, "worktrees")):
            # A worktree may be added or removed while we look.
            with suppress(OSError), open(os.path.join(entry.path, "gitdir"), "rb") as file:
                link = os.path.join(entry.path, os.fsdecode(file.read().rstrip(b"\n")))
                heads[f"worktrees/{entry.name}/HEAD"] = os.path.realpath(os.path.dirname(link))
    return heads
