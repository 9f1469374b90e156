"""The repository as it was when the run was authorized: what is older than the run is no lane's work."""

import time

from engine.config.model import Frozen
from engine.hosts.git.command import Git
from engine.hosts.git.reflogs import BRANCHES, REMOTES, STASH, LogEntry, branch_name, read_reflogs, read_refs
from engine.hosts.git.repository import Repository


class Baseline(Frozen):
    root: str
    common_dir: str
    base_branch: str
    base: str
    remote: str | None
    taken_at: float
    base_tips: dict[str, str]
    """The commits of the local and the remote-tracking base branch, where they existed."""
    last_entries: dict[str, LogEntry]
    """Where their reflogs ended."""
    old_tips: list[str]
    """The commits of all branches."""
    stash: list[str]

    @property
    def repository(self) -> Repository:
        return Repository(self.root, self.common_dir)

    @property
    def git(self) -> Git:
        return self.repository.git

    @property
    def local_ref(self) -> str:
        return BRANCHES + self.base_branch

    @property
    def base_refs(self) -> list[str]:
        """The local base branch, then the remote-tracking one if there is a remote."""
        return _base_refs(self.base_branch, self.remote)

    @property
    def settled(self) -> list[str]:
        """Whatever these commits reach was on the base before the run."""
        return [self.base, *self.base_tips.values()]

    def is_base(self, ref: str) -> bool:
        """Whether the full name `ref` is the base branch, here or on any remote."""
        return branch_name(ref) == self.base_branch


def take_baseline(repository: Repository, base_branch: str, base: str) -> Baseline:
    """Reads only the local repository."""
    taken_at = time.time()
    remote = repository.remote(base_branch)
    watched = _base_refs(base_branch, remote)
    refs = read_refs(repository.git)
    logs = read_reflogs(repository.git, [*watched, STASH])
    return Baseline(
        root=repository.root,
        common_dir=repository.common_dir,
        base_branch=base_branch,
        base=base,
        remote=remote,
        taken_at=taken_at,
        base_tips={ref: refs[ref] for ref in watched if ref in refs},
        last_entries={ref: _storable(logs[ref][-1]) for ref in watched if logs[ref]},
        old_tips=sorted(set(refs.values())),
        stash=[entry.update.commit for entry in logs[STASH]],
    )


def entries_since(baseline: Baseline, ref: str, log: list[LogEntry]) -> list[LogEntry]:
    """What was added to a base ref's reflog after the baseline."""
    last = baseline.last_entries.get(ref)
    return log[next((index + 1 for index, entry in enumerate(log) if _storable(entry) == last), 0) :]


def _storable(entry: LogEntry) -> LogEntry:
    # A message may hold a URL with a password, or bytes that JSON cannot.
    return entry._replace(update=entry.update._replace(message=""))


def _base_refs(base_branch: str, remote: str | None) -> list[str]:
    return [BRANCHES + base_branch, *([f"{REMOTES}{remote}/{base_branch}"] if remote else [])]
