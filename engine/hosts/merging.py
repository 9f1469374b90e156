"""Merging: all of it, local and on GitHub. Only the lander may import this module."""

import signal
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from engine.environment import redact
from engine.errors import UserError
from engine.hosts.git.command import Git
from engine.hosts.git.commits import commit_all, stage
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import Forge, ForgeUnavailable, Pull
from engine.hosts.github.model import Document
from engine.hosts.process import argv_of, run_captured
from engine.text import some_of

Generators = Mapping[str, str | list[str]]
"""The command that makes each generated path."""

# A resolution recorded or replayed here would be one that no human made for this merge.
_NO_RERERE = ("-c", "rerere.enabled=false")


class BaseMoved(UserError):
    """The base is no longer the commit that the merge was built and tested on."""

    def __init__(self, branch: str) -> None:
        super().__init__(f"{branch} moved while the merge was being tested.", "Land it again in the next run.")


class _Merged(Document):
    sha: str


def build_merge(worktree: str, commit: str, message: str, generators: Generators, told: Collection[str]) -> str:
    """Merge `commit` into the detached scratch `worktree` under the user's hooks, and return the result.

    The generated paths in `told`, and any that conflict, are regenerated within the merge commit. The result differs
    from git's own merge only in generated paths. No branch moves; after an error the worktree is only fit to discard.
    """
    git = Git(worktree)
    # `setup` may have changed tracked files, or made one that the branch adds, such as a lock file. This drops both.
    git("read-tree", "--reset", "-u", commit)
    git("reset", "--quiet", "--hard")
    conflicts = _merge(git, commit, message, *(["--no-commit"] if told else []))
    if not told and not conflicts:
        return git("rev-parse", "HEAD")
    if by_hand := _unmerged(git, *_outside(generators)):
        raise UserError(f"It conflicts with the base in {some_of(by_hand)}.", "Resolve the conflict on the branch.")
    stale = [path for path in generators if path in told or (conflicts and _unmerged(git, f":(literal){path}"))]
    if conflicts:
        # Resolved hunk by hunk, so that a file which is only partly generated keeps both sides' other edits.
        git("reset", "--quiet", "--hard")
        _merge(git, commit, message, "--no-commit", "--strategy-option=ours")
    return _commit_regenerated(git, message, generators, stale)


def advance_base(repository: Repository, branch: str, expected: str, commit: str) -> None:
    """Fast-forward the local `branch` from `expected` to `commit`, and its checkout with it if it has one.

    Raises BaseMoved if it is not at `expected`, and refuses rather than disturb uncommitted work.
    """
    git, ref = repository.git, f"refs/heads/{branch}"
    before = git.commit_of(ref)
    if before not in (None, expected):
        raise BaseMoved(branch)
    checkouts = _checkouts(git, ref)
    if len(checkouts) > 1:
        raise UserError(f"{branch} is checked out more than once: {some_of(checkouts)}.", "Detach all but one.")
    if checkouts:
        _advance_checkout(Git(checkouts[0]), branch, expected, commit)
    else:
        # Unlike update-ref, fetch refuses a branch that is checked out, being rebased or no longer an ancestor.
        only_this = ("--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")
        git("fetch", "--quiet", *only_this, ".", f"{commit}:{ref}")
    if not git.is_ancestor(commit, ref):
        raise UserError(f"git reported success, but {branch} does not hold {commit[:12]}.", "Look at its reflog.")
    if not before and (remote := repository.remote(branch)):
        git.attempt("branch", f"--set-upstream-to=refs/remotes/{remote}/{branch}", "--", branch)


def merge_pull(forge: Forge, pull: Pull, commit: str) -> str:
    """Merge `pull` on GitHub now and only if its head is `commit`, and return the base's new commit.

    This call cannot arm auto-merge or join a merge queue, as `gh pr merge` may.
    """
    project = forge.project()
    method = "merge" if project.allow_merge_commit else "squash" if project.allow_squash_merge else "rebase"
    path = f"{forge.address.path}/pulls/{pull.number}/merge"
    try:
        reply = forge.api.send("PUT", path, {"sha": commit, "merge_method": method})
    except ForgeUnavailable as error:
        with suppress(ForgeUnavailable):  # the merge may have happened and only its reply been lost
            after = forge.pull(pull.url)
            if after and after.merge_commit and after.merged and after.head_commit == commit:
                return after.merge_commit
        raise UserError(f"GitHub did not confirm the merge. {error.cause}", "See there whether it merged.") from error
    if "Base branch was modified" in reply.complaint():  # GitHub says so for a moment after any merge, too
        raise BaseMoved(pull.base_ref)
    if not reply.ok:
        raise UserError(f"GitHub refused the merge: {reply.complaint()}")
    return reply.parse(_Merged).sha


def _merge(git: Git, commit: str, message: str, *flags: str) -> list[str]:
    """The paths that conflict. Any other failure raises."""
    plain = ("--quiet", "--no-ff", "--no-squash", "--no-edit", "--no-autostash")
    done = git.attempt(*_NO_RERERE, "merge", *plain, *flags, f"--message={message}", commit)
    conflicts = _unmerged(git) if done.returncode else []
    if done.returncode and not conflicts:
        raise UserError(f"git refused the merge: {redact((done.stdout + done.stderr).strip())[-1000:]}")
    return conflicts


def _commit_regenerated(git: Git, message: str, generators: Generators, stale: list[str]) -> str:
    stage(git)
    merged = git("write-tree")
    for argv in dict.fromkeys(tuple(argv_of(generators[path])) for path in stale):
        if not (finished := run_captured(argv, git.folder)).ok:
            raise UserError(f"Regenerating {some_of(stale)} {finished.failure()}")
    new = git.fields("ls-files", "-z", "--others", "--exclude-standard", "--", *(f":(literal){path}" for path in stale))
    if not commit_all(git.folder, message, new):
        git("commit", "--quiet", f"--message={message}")  # nothing changes, but the merge is still to be recorded
    if strays := git.fields("diff-tree", "-r", "-z", "--name-only", merged, "HEAD", "--", *_outside(generators)):
        raise UserError(
            f"Regenerating, or a commit hook, also changed {some_of(strays)}, which nobody ticked.",
            "If that is generated too, declare it under `generates`.",
        )
    return git("rev-parse", "HEAD")


def _advance_checkout(checkout: Git, branch: str, expected: str, commit: str) -> None:
    # git refuses to overwrite every kind of uncommitted change but one: it brings a deleted file back.
    changed = checkout.fields("diff-tree", "-r", "-z", "--name-only", "--diff-filter=d", expected, commit)
    remedy = "Commit that work or put it aside, then land this in the next run."
    if deleted := sorted(set(changed) & set(checkout.fields("ls-files", "-z", "--deleted"))):
        raise UserError(f"It would undo the uncommitted deletion of {some_of(deleted)} in {checkout.folder}.", remedy)
    if checkout("rev-parse", "HEAD", "--symbolic-full-name", "HEAD").split() != [expected, f"refs/heads/{branch}"]:
        raise BaseMoved(branch)
    # Without these the user's settings could stash their work or stage a squash, and ignored files are overwritten.
    careful = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
    with _uninterrupted():
        done = checkout.attempt("merge", "--quiet", *careful, commit)
    if done.returncode:
        said = redact(" ".join(done.stderr.split()))
        raise UserError(f"git would not update the checkout at {checkout.folder}: {said}", remedy)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Closing our pane must not leave the operator's checkout half updated. git inherits the mask."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGHUP, signal.SIGINT, signal.SIGTERM))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _checkouts(git: Git, ref: str) -> list[str]:
    records = (record.split("\0") for record in git("worktree", "list", "--porcelain", "-z").split("\0\0"))
    return [fields[0].removeprefix("worktree ") for fields in records if f"branch {ref}" in fields]


def _unmerged(git: Git, *pathspecs: str) -> list[str]:
    entries = git.fields("ls-files", "-z", "--unmerged", "--", *pathspecs)
    return list(dict.fromkeys(entry.partition("\t")[2] for entry in entries))


def _outside(paths: Collection[str]) -> list[str]:
    return [f":(literal,exclude){path}" for path in paths]
