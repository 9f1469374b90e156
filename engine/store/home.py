"""Where state lives."""

import os

from engine import environment


def state_home() -> str:
    """`$FLEET_COMMAND_HOME`, by default the user's state folder. The path is absolute; the folder may not exist."""
    state = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    home = os.environ.get(environment.HOME) or os.path.join(state, "fleet-command")
    return os.path.realpath(os.path.expanduser(home))
