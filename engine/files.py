"""Reading the files that users hand us."""

import sys

from engine.errors import BAD_USAGE, UserError
from engine.limits import MAX_DOCUMENT, refuse_oversize


def read_document(path: str, what: str) -> str:
    """The UTF-8 text of `path` (`-` is stdin), less any BOM. Never reads past the size limit."""
    name = f"{what} on stdin" if path == "-" else f"{what} {path}"
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            data = file.read(MAX_DOCUMENT + 1)
    except OSError as error:
        raise UserError(f"{name} cannot be read: {error.strerror}.", exit_code=BAD_USAGE) from error
    refuse_oversize(len(data), name)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{name} is not UTF-8 (line {line}).", "Save it as UTF-8.", exit_code=BAD_USAGE) from error
