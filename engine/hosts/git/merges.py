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
