"""The `fleet-command` executable. Installed as the top-level module `fleet_command`."""

import gc
import os
import sys


def main() -> int:
    """Put the private packages first on the path, so that a project's own `app` or `engine` never shadows them."""
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "_fleet_command"))
    os.environ["FLEET_COMMAND"] = os.path.abspath(sys.argv[0])
    gc.set_threshold(20_000)  # at the default of 700, half of reading a large report is collections
    from app.cli import main as run_command

    code = run_command(sys.argv[1:])
    gc.freeze()  # spares the exit a last collection of everything, which is a tenth of a short call
    return code
