"""The programs that we are measured beside. One that cannot be installed is left out, and its row says so."""

import platform
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

FOLDER = Path(__file__).parents[2] / ".tools" / "peers"
CAFLEET, MPROCS = "0.22.0", "0.9.6"


def install():
    uv = Path(sys.executable).with_name("uv")
    if not cafleet():
        _try(uv, "venv", "-q", "--allow-existing", "--python", ">=3.12", FOLDER / "cafleet")
        _try(uv, "pip", "install", "-q", "--compile-bytecode", "--python", FOLDER / "cafleet", f"cafleet=={CAFLEET}")
    if not mprocs():
        _try("npm", "install", "--silent", "--prefix", FOLDER / "mprocs", f"mprocs@{MPROCS}")


def cafleet():
    return next(FOLDER.glob("cafleet/bin/cafleet"), None)


def mprocs():
    return next(FOLDER.glob(f"mprocs/node_modules/mprocs/*-{sys.platform}-{platform.machine()}*/mprocs"), None)


def _try(*argv):
    with suppress(FileNotFoundError):
        subprocess.run([*map(str, argv)], stdout=sys.stderr)
