"""Looking up many objects in one call. Names may be any text."""

from collections.abc import Collection

from engine.hosts.git.command import Git


def object_ids(git: Git, names: Collection[str]) -> dict[str, str]:
    """The id of each of `names` (such as `ID^{commit}` or `ID:path`) that names an object."""
    asked = [name for name in dict.fromkeys(names) if not set(name) & set("\0\n\r")]
    if not asked:
        return {}
    answers = git("cat-file", "--batch-check=%(objectname)", stdin="".join(f"{name}\n" for name in asked))
    return {name: answer for name, answer in zip(asked, answers.split("\n"), strict=True) if " " not in answer}


def read_blobs(git: Git, ids: Collection[str]) -> dict[str, bytes]:
    """The content of each of `ids` that is a file."""
    if not ids:
        return {}
    asked = "".join(f"{blob}\n" for blob in set(ids))
    data = git("cat-file", "--batch", "--buffer", stdin=asked).encode(errors="surrogateescape")
    blobs, start = {}, 0
    while start < len(data):
        body = data.index(b"\n", start) + 1
        name, kind, size = data[start:body].decode().split()
        if kind == "blob":
            blobs[name] = data[body : body + int(size)]
        start = body + int(size) + 1
    return blobs


def blobs_in(git: Git, commit: str) -> set[str]:
    """The id of every file in `commit`."""
    return set(git("ls-tree", "-r", "--full-tree", "--object-only", commit).split())


def file_ids(git: Git, paths: Collection[str]) -> dict[str, str]:
    """The id that each file on disk would have if it were committed."""
    asked = [path for path in paths if not set(path) & set("\n\r")]
    ids = git("hash-object", "--stdin-paths", stdin="".join(f"{path}\n" for path in asked)).split() if asked else []
    return dict(zip(asked, ids, strict=True))


def uncommitted_files(git: Git, under: Collection[str]) -> list[str]:
    """The untracked and modified files below the paths `under`, less the ignored ones. It writes no index."""
    return git.fields("ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", *under)
