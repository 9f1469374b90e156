"""What commits change. Each function takes any number of them, and starts a fixed number of processes."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from engine.hosts.git.command import Git
from engine.hosts.git.merges import scratch_objects, trial_merges
from engine.hosts.git.objects import object_ids

Span = tuple[str, str]
"""A commit, and an earlier commit to compare it with."""

_DIFF = ("diff-tree", "--stdin", "-r", "--no-renames")


def changed_paths(git: Git, spans: Sequence[Span]) -> list[dict[str, str]]:
    """For each span, its paths with git's letter for the change: `A`, `M`, `D` or `T`."""
    changes: list[dict[str, str]] = []
    fields = iter(git.fields(*_DIFF, "--always", "--name-status", "-z", stdin=_lines(spans)) if spans else [])
    for field in fields:
        if len(field) == 1:
            changes[-1][next(fields)] = field
        else:
            changes.append({})
    return changes


def patch_ids(git: Git, spans: Sequence[Span], ignoring: Collection[str] = ()) -> list[tuple[str, str]]:
    """(commit, patch id) for each span that changes anything outside `ignoring`.

    Context lines are left out, so the id survives changes that others made nearby.
    """
    if not spans:
        return []
    pathspecs = [f":(top,literal,exclude){path}" for path in ignoring]
    patches = git(*_DIFF, "--patch", "--unified=0", "--full-index", "--", *pathspecs, stdin=_lines(spans))
    rows = (line.split() for line in git("patch-id", "--verbatim", stdin=patches + "\n").splitlines())
    return [(commit, patch) for patch, commit in rows]


def merge_residues(git: Git, merges: Sequence[tuple[str, str, str]]) -> list[set[str]]:
    """For each (commit, ours, theirs): where the commit differs from git's own merge of the two, conflicts apart."""
    if not merges:
        return []
    trees = object_ids(git, [f"{commit}^{{tree}}" for commit, _, _ in merges])
    with scratch_objects(git) as scratch:
        trials = trial_merges(git, [(ours, theirs) for _, ours, theirs in merges], scratch)
        pairs = [
            (trees[f"{commit}^{{tree}}"], trial.tree) for (commit, _, _), trial in zip(merges, trials, strict=True)
        ]
        differing = _differing_paths(git, list({pair for pair in pairs if pair[0] != pair[1]}), scratch)
    return [differing.get(pair, set()) - trial.conflicts for pair, trial in zip(pairs, trials, strict=True)]


def _differing_paths(git: Git, trees: Sequence[Span], env: Mapping[str, str]) -> dict[Span, set[str]]:
    listed = git(*_DIFF, "--name-only", "-z", stdin=_lines(trees), env=env) if trees else ""
    differing = {}
    for pair in reversed(trees):
        listed, _, paths = listed.rpartition(_lines([pair]))  # git echoes each pair before its paths
        differing[pair] = set(filter(None, paths.split("\0")))
    return differing


def _lines(pairs: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{first} {second}\n" for first, second in pairs)
