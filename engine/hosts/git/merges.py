"""What would happen if commits were merged. No ref, index or file changes."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from engine.hosts.git.command import Git


class TrialMerge(NamedTuple):
    tree: str
    conflicts: frozenset[str]
    """The paths that conflict."""


def trial_merges(git: Git, pairs: Sequence[tuple[str, str]], env: Mapping[str, str] | None = None) -> list[TrialMerge]:
    """git's own merge of each pair of commits, in one process."""
    if not pairs:
        return []
    options = ("--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories")
    merged = git("merge-tree", *options, stdin="".join(f"{ours} {theirs}\n" for ours, theirs in pairs), env=env)
    results = (result.split("\0") for result in merged.split("\0\0") if result)
    return [TrialMerge(tree, frozenset(paths)) for _, tree, *paths in results]


@contextmanager
def scratch_objects(git: Git) -> Iterator[dict[str, str]]:
    """An environment under which the objects that git writes are thrown away, so trials do not bloat the repository."""
    objects = git("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory(prefix="fleet-command-") as scratch:
        os.mkdir(os.path.join(scratch, "info"))
        with open(os.path.join(scratch, "info", "alternates"), "wb") as alternates:
            alternates.write(os.fsencode(objects) + b"\n")
        yield {"GIT_OBJECT_DIRECTORY": scratch}


def branch_tips(git: Git, remote: str | None) -> dict[str, str]:
    """Each branch's commit, by the names that it goes by. A local branch hides `remote`'s of the same name."""
    refs = dict(
        line.split(" ") for line in git("for-each-ref", "--format=%(refname) %(objectname)").split("\n") if line
    )
    prefixes = ("", "refs/remotes/", f"refs/remotes/{remote}/", "refs/heads/")
    return {ref[len(prefix) :]: tip for prefix in prefixes for ref, tip in refs.items() if ref.startswith(prefix)}
