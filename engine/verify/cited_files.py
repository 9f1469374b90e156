"""Resolving cited files: in the lane's folders, on its branches, or at the base."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from engine.config.model import Emission
from engine.hosts.git.command import Git
from engine.hosts.git.objects import blobs_in, file_ids, object_ids, read_blobs, uncommitted_files
from engine.limits import MIB
from engine.text import count
from engine.verify.activity import held_by
from engine.verify.citations import Citation, Citations, Standing
from engine.verify.model import Artifact
from engine.verify.shapes import Kind, place_of
from engine.verify.wording import storable
from engine.verify.work import Work

_LARGEST_READ = 64 * MIB


@dataclass
class _File:
    """The versions of one path."""

    name: str
    """From the top of the repository or of the lane's workspace, where it is in one."""
    on_disk: list[Path]
    on_branches: list[str] = field(default_factory=list)
    """Object ids."""
    at_base: str | None = None


def resolve_files(work: Work, refs: Collection[str]) -> Citations:
    """For a fleet that emits files, those of its own are copied into the lane's folder."""
    places = {ref: place_of(ref) for ref in refs}
    files = _find(work, {path for path, _ in places.values()})
    own = _keep_own(work, files.values()) if Emission.FILES in work.lane.fleet.emits else {}
    lines = _count_lines(work, {path: files[path] for path, line in places.values() if line})
    return {
        (Kind.FILE, ref): _citation(files[path], line, lines.get(path, 0), own.get(files[path].name))
        for ref, (path, line) in places.items()
    }


def uncited_files(work: Work, cited: Collection[str]) -> list[Artifact]:
    """What a fleet that emits files left uncommitted in its regions or in `cited` folders, copied likewise."""
    lane, top = work.lane, Path(os.path.realpath(work.lane.worktree))
    if Emission.FILES not in lane.fleet.emits or not (top / ".git").exists():
        return []
    folders = [path for ref in cited for path in _on_disk(ref, [str(top)]) if top in path.parents and path.is_dir()]
    regions = [*lane.fleet.edits, *(f":(literal){folder.relative_to(top)}" for folder in folders)]
    paths = uncommitted_files(Git(lane.worktree), regions) if regions else []
    return list(_keep_own(work, _find(work, paths).values()).values())


def _citation(file: _File, line: int, lines: int, artifact: Artifact | None) -> Citation:
    if not (file.on_disk or file.on_branches or file.at_base):
        return Citation(Standing.MISSING, "is not in the lane's folders, on its branches or at the base")
    if line > lines:
        return Citation(Standing.MISSING, f"is past the end of a file of {count(lines, 'line')}")
    return Citation(Standing.OWN, artifact=artifact) if artifact else Citation(Standing.FOREIGN)


def _find(work: Work, paths: Collection[str]) -> dict[str, _File]:
    if not paths:
        return {}
    lane = work.lane
    tops = [os.path.realpath(top) for top in (lane.worktree, lane.workspace, work.baseline.root)]
    changed_by = defaultdict(list)
    for tip, changes in work.changes.items():
        for path in changes:
            changed_by[path].append(tip)
    files = {path: _File(_name(path, tops, changed_by), _on_disk(path, tops[:2])) for path in paths}
    base = work.baseline.base
    names = [f"{tip}:{file.name}" for file in files.values() for tip in (*changed_by[file.name], base)]
    ids = object_ids(work.baseline.git, [name for name in names if not name.partition(":")[2].startswith(("/", ".."))])
    for file in files.values():
        file.on_branches = [ids[name] for tip in changed_by[file.name] if (name := f"{tip}:{file.name}") in ids]
        file.at_base = ids.get(f"{base}:{file.name}")
    return files


def _name(path: str, tops: list[str], changed: Collection[str]) -> str:
    """`tops` are the lane's worktree, its workspace and the operator's checkout."""
    if not os.path.isabs(path) or "\0" in path:
        return os.path.normpath(path)
    real = Path(os.path.realpath(path))
    # A worktree of its own may have been anywhere, and be gone.
    endings = (ending for folder in reversed(real.parents) if str(ending := real.relative_to(folder)) in changed)
    elsewhere = Path(path) if os.path.exists(path) else next(endings, Path(path))
    name = next((real.relative_to(top) for top in tops if real.is_relative_to(top)), elsewhere)
    below_workspace = real.is_relative_to(tops[1]) and len(name.parts) > 1
    in_removed_worktree = below_workspace and not Path(tops[1], name.parts[0]).exists()
    return str(Path(*name.parts[1:]) if in_removed_worktree else name)


def _on_disk(path: str, folders: list[str]) -> list[Path]:
    candidates = dict.fromkeys(os.path.join(folder, path) for folder in folders)
    return [Path(os.path.realpath(candidate)) for candidate in candidates if os.path.exists(candidate)]


def _readable(file: _File) -> list[Path]:
    regular = [path for path in file.on_disk if path.is_file() and os.access(path, os.R_OK)]
    return [path for path in regular if path.stat().st_size <= _LARGEST_READ]


def _count_lines(work: Work, files: dict[str, _File]) -> dict[str, int]:
    """The length of each file's longest version: a finding may cite the line before or after its fix."""
    stored = {path: [*file.on_branches, *filter(None, [file.at_base])] for path, file in files.items()}
    blobs = read_blobs(work.baseline.git, {blob for ids in stored.values() for blob in ids})

    def versions(path: str) -> Iterator[bytes]:
        yield from (blobs[blob] for blob in stored[path] if blob in blobs)
        yield from (on_disk.read_bytes() for on_disk in _readable(files[path]))

    # Linters place a finding about the file's end, or about an empty file, on the line after the last.
    return {path: max((data.count(b"\n") + 1 for data in versions(path)), default=0) for path in files}


def _keep_own(work: Work, files: Collection[_File]) -> dict[str, Artifact]:
    """Copy out each file that is in the lane's folders or on its branches, is not empty, and is not the base's."""
    if not files:
        return {}
    git = work.baseline.git
    on_disk = {file.name: paths[0] for file in files if (paths := _readable(file))}
    held = {name: on_disk[name] for name in held_by(work.lane, {name: str(path) for name, path in on_disk.items()})}
    in_worktree = Git(work.lane.worktree) if Path(work.lane.worktree, ".git").exists() else git
    ids = file_ids(in_worktree, [str(path) for path in held.values()])
    of_base = blobs_in(git, work.baseline.base)
    fresh = {name: path for name, path in held.items() if path.stat().st_size and ids.get(str(path)) not in of_base}
    committed = {file.name: blob for file in files for blob in file.on_branches if blob not in of_base}
    blobs = read_blobs(git, [blob for name, blob in committed.items() if name not in fresh])
    kept = {name: shutil.copyfile(path, _copy_path(work, name)) for name, path in fresh.items()}
    for name, blob in committed.items():
        if name not in kept and blobs.get(blob):
            kept[name] = _copy_path(work, name)
            kept[name].write_bytes(blobs[blob])
    return {name: Artifact(kind="file", ref=storable(name), copy_path=str(copy)) for name, copy in kept.items()}


def _copy_path(work: Work, name: str) -> Path:
    path = Path(work.lane.folder, "files", *(part for part in Path(storable(name)).parts if part not in ("/", "..")))
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
