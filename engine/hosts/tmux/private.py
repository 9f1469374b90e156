"""A run's own tmux server: one session, with a window for each member."""

import os
from collections.abc import Mapping
from contextlib import suppress

from engine.hosts.tmux.command import PaneGone, run, tmux

SESSION = "crew"
_CONFIGURATION = os.path.join(os.path.dirname(__file__), "private.conf")
_LONGEST_SOCKET = 100
# The first window keeps the session, and any console attached to it, alive between one member and the next.
_LOBBY = ("/bin/sh", "-c", 'echo "Each lane has a window: Ctrl-b w lists them."; exec cat >/dev/null')


def new_socket() -> str:
    """The path that `tmux -L` gives a fresh name. It does not depend on the state folder, whose path may be long."""
    tail = os.path.join(f"tmux-{os.getuid()}", f"fleet-command-{os.urandom(6).hex()}")
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    if not os.path.isdir(folder) or len(os.fsencode(os.path.join(folder, tail))) > _LONGEST_SOCKET:
        folder = os.path.realpath("/tmp")
    return os.path.join(folder, tail)


def start(socket: str, env: Mapping[str, str]) -> None:
    """Start the server with `env` and none of our file descriptors."""
    user_folder, name = os.path.split(socket)
    folder = os.path.dirname(user_folder)
    os.makedirs(folder, exist_ok=True)
    run(
        *("-L", name, "-f", _CONFIGURATION, "new-session", "-d", "-s", SESSION, "-n", "director", "--", *_LOBBY),
        env={**env, "TMUX_TMPDIR": folder},
    )


def stop(socket: str) -> None:
    """Harmless if it is not running."""
    with suppress(PaneGone):
        tmux(socket, "kill-server")
    with suppress(FileNotFoundError):
        os.unlink(socket)
