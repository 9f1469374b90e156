"""Everything that a lane has changed so far, committed or not. Looking writes no index."""

import os
import stat
from collections.abc import Sequence

from engine.hosts.git.command import Git
from engine.hosts.git.diffs import diff_since_fork
from engine.hosts.git.reflogs import BRANCHES, read_refs, short_name
from engine.hosts.git.worktrees import list_worktrees
from engine.limits import MIB

_ALL_NEW_FILES = 8 * MIB
"""Past this, new files are named and not shown."""


def lane_patch(root: str, base: str, branch_prefix: str, folders: Sequence[str]) -> str:
    """Its branches' patches, then the uncommitted work of each worktree in `folders`, each under a heading."""
    refs = (ref for ref in read_refs(Git(root)) if ref.startswith(BRANCHES + branch_prefix))
    parts = {f"Branch {short_name(ref)}": diff_since_fork(root, base, ref) for ref in refs}
    for worktree in _worktrees_in(root, folders):
        parts[f"Not committed, in {os.path.basename(worktree)}"] = _uncommitted(worktree)
    return "\n".join(f"{heading}\n{patch}" for heading, patch in parts.items() if patch) or "It has changed nothing."


def _worktrees_in(root: str, folders: Sequence[str]) -> list[str]:
    inside = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
    listed = filter(os.path.isdir, list_worktrees(root))
    return [path for path in listed if os.path.join(os.path.realpath(path), "").startswith(inside)]


def _uncommitted(worktree: str) -> str:
    git = Git(worktree)
    patches = [git("-c", "core.quotePath=false", "diff-index", "--patch", "--find-renames", "HEAD", "--")]
    room = _ALL_NEW_FILES
    for name in git.fields("ls-files", "--others", "--exclude-standard", "-z"):
        patches.append(_as_new_file(worktree, name, min(room, MIB)))
        room -= len(patches[-1])
    return "\n".join(filter(None, patches))


def _as_new_file(worktree: str, name: str, most: int) -> str:
    """git would need an index, or a process for each file, to do this."""
    shown = name.replace("\n", "\\n")
    header = f"diff --git a/{shown} b/{shown}\nnew file mode 100644"
    if (data := _small_text(os.path.join(worktree, name), most)) is None:
        return f"{header}\nNot shown: it is large, or not text."
    lines = data.decode(errors="replace").removesuffix("\n").split("\n") if data else []
    return "\n".join(
        [header, "--- /dev/null", f"+++ b/{shown}", f"@@ -0,0 +1,{len(lines)} @@", *map("+".__add__, lines)]
    )


def _small_text(path: str, most: int) -> bytes | None:
    try:
        facts = os.lstat(path)
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > most:
            return None
        with open(path, "rb") as file:
            data = file.read(most)
    except OSError:  # the lane is at work, and may have removed it
        return None
    return None if b"\0" in data else data
