"""The project's own tests: `check` under [repo]."""

import os
import re
import shlex
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from engine.config.model import RepoSettings
from engine.environment import redact
from engine.hosts.git.worktrees import discard_worktree
from engine.hosts.process import Finished, argv_of, run_captured
from engine.lane.documents import Assignment
from engine.lane.worktrees import THROWAWAY, prepare_worktree

CHECK_TIMEOUT_S = 3600

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FAILING_TEST = re.compile(
    "|".join(
        (
            r"^(?:FAILED|ERROR) ([^\s(\[]+\.py(?:::[^\s\[]+)?)",  # pytest; a test's parameters are one defect
            r"^(?:FAIL|ERROR): (\w+ \([\w.]+\))",  # unittest
            r"^--- FAIL: (\S+)",  # go test
            r"^test (\S+) \.\.\. FAILED",  # cargo test
            r"^ ?FAIL  ?(\S+\.[cm]?[jt]sx?)\b",  # jest, vitest
            r"^not ok \d+ (?:- )?([^#\n]*[^#\s]) *$",  # TAP
        )
    ),
    re.MULTILINE,
)


def run_check(settings: RepoSettings, worktree: str) -> Finished | None:
    """Run the check in `worktree`, which is already set up. None if the project has none.

    Paths in its output are made relative: the worktree will be gone by the time that someone reads them.
    """
    if not settings.check:
        return None
    finished = run_captured(argv_of(settings.check), worktree, timeout=CHECK_TIMEOUT_S)
    inside = re.compile("|".join(re.escape(os.path.join(path, "")) for path in (os.path.realpath(worktree), worktree)))
    return replace(finished, stdout=inside.sub("", finished.stdout), stderr=inside.sub("", finished.stderr))


def check_commit(assignment: Assignment, commit: str) -> Finished | None:
    """Run the check on exactly `commit`: with its own dependencies, and nothing left over from other work."""
    with scratch_worktree(assignment, commit) as worktree:
        return run_check(assignment.repo, worktree)


@contextmanager
def scratch_worktree(assignment: Assignment, commit: str) -> Iterator[str]:
    """A detached worktree at `commit`, set up, and discarded afterwards with all that is in it."""
    path = os.path.join(assignment.workspace, f"{THROWAWAY}{uuid.uuid4().hex[:8]}")
    try:
        prepare_worktree(assignment.root, path, commit, assignment.repo)
        yield path
    finally:
        discard_worktree(assignment.root, path)


def check_name(settings: RepoSettings) -> str:
    """The check as one line, to show."""
    command = settings.check or ""
    return redact(" ".join(command.split()) if isinstance(command, str) else shlex.join(command))


def failing_tests(finished: Finished) -> list[str]:
    """The tests that the output of a common runner names as failed, each once, with secrets removed."""
    output = _COLOUR.sub("", redact(f"{finished.stdout}\n{finished.stderr}")).replace("\r\n", "\n")
    return list(dict.fromkeys(found[found.lastindex or 0][:200] for found in _FAILING_TEST.finditer(output)))
