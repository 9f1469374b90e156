"""Which files the starter fleets read, and how they run a tool on them."""

import os
import re
import shutil
import sysconfig
from collections.abc import Callable, Container, Iterator, Sequence

from engine.errors import UserError
from engine.hosts.git.files import marked_files, tracked_files
from engine.hosts.process import run_captured

_NOT_THEIR_OWN = re.compile(
    r"""(^|/)(
        _*(vendor(ed|s)?|third[-_]?party|3rd[-_]?party|extern(als?)?|(auto)?generated|fixtures?|snapshots?|golden)_*
        | node_modules | site-packages | \.?venv | dist | migrations? | alembic/versions | test[-_]?(data|files|cases)
        | (tests?|testing)/(.*/)?(data|cases|resources|samples?|inputs?|expected|corpus)
    )/
    | (^|/)((un)?licen[cs]es?|copying|copyright|notices?|patents|code[-_]of[-_]conduct)([-_.](?!py$)[^/]*|/.*)?$
    | (^|/)(versioneer|_version|ez_setup|get-pip|six)\.py$
    | (_pb2(_grpc)?\.pyi?|[._]generated\.\w+|\.min\.\w+|\.ipynb|\.lock|-lock\.\w+|\.map|\.svg|\.patch|\.diff)$""",
    re.IGNORECASE | re.VERBOSE,
)
_GENERATED = re.compile(
    rb"^\W*(@generated|(code )?generated (by|from|with) |(auto(matically)?[- ]?generated)|do not (edit|modify))"
    rb"|\bthis (file|module|code) (is|was|has been) (auto(matically)?[- ]?)?generated",
    re.IGNORECASE | re.MULTILINE,
)
_TESTS = re.compile(r"^t/|(^|/)(tests?|testing|\w+_tests?)/|(^|/)(tests?(_[^/]*)?|[^/]*_tests?|conftest)\.py$")
_HEADER_BYTES = 600
_LARGEST_FILE = 2 << 20
_ARGUMENT_BYTES = 100_000


def own_files(wanted: Callable[[str], object]) -> list[str]:
    """The `wanted` tracked text files that people here write: none vendored, generated, a fixture or a licence."""
    files = [path for path in tracked_files(".") if wanted(path) and not _NOT_THEIR_OWN.search(path)]
    marked = marked_files(".", files, "linguist-vendored", "linguist-generated")
    return [path for path in files if path not in marked and path.isprintable() and _is_written(path)]


def is_test(path: str) -> bool:
    return bool(_TESTS.search(path))


def read_text(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        return file.read()


def our_tool(name: str) -> str:
    """A program that is installed with us, whether or not its folder is on PATH."""
    if not (found := shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)):
        raise UserError(f"{name} is missing, though it comes with Fleet Command.", "Install Fleet Command again.")
    return found


def run_on(argv: Sequence[str], files: Sequence[str], ordinary: Container[int] = (0,)) -> Iterator[str]:
    """The lines that `argv` prints for `files`, given as many at a time as a command line holds, and never none."""
    for batch in _batches(files):
        done = run_captured([*argv, "--", *(f"./{file}" for file in batch)], os.getcwd())
        if done.cut_short or done.code not in ordinary:
            raise UserError(f"{os.path.basename(argv[0])} {done.failure()}")
        yield from filter(None, done.stdout.split("\n"))


def _batches(files: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for file in files:
        batch.append(file)
        size += len(os.fsencode(file))
        if size > _ARGUMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_written(path: str) -> bool:
    if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_FILE:
        return False
    with open(path, "rb") as file:
        header = file.read(_HEADER_BYTES)
    return b"\0" not in header and not _GENERATED.search(header)
