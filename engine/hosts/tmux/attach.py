"""Giving the operator's terminal to one pane of a private server, and getting it back."""

import os
import subprocess
from contextlib import suppress

from engine.hosts.tmux.command import OwnedPane, PaneGone, failure, if_ours, proved, tmux

_WAYS_BACK = ("C-]", "F12")
"""They need no prefix, which an outer tmux would take."""
_STATUS = "#[bold] ctrl+] #[nobold]or F12: back to the console. The lane keeps running.#[align=right]#{window_name} "


def attach(pane: OwnedPane) -> None:
    """Block until the operator comes back, or the pane closes.

    The pane's window is linked into a session of its own. When it closes, the session ends with it, where the lanes'
    session would move on to another lane and hand that one the operator's keys.
    """
    session = f"attached-{os.urandom(4).hex()}"
    target = f"={session}:"
    setup = [
        f"new-session -d -s {session} -- cat -",
        f"link-window -k -s {pane.id} -t {target}^",
        f"set-option -w -u -t {pane.id} window-size",
        f"set-option -t {target} status-format[0] '{_STATUS}'",
        f"set-option -t {target} status-style reverse",
        *(f"bind-key -n '{key}' detach-client" for key in _WAYS_BACK),
    ]
    try:
        proved(pane, tmux(pane.socket, *if_ours(pane, " ; ".join(setup))))
        client = ["tmux", "-N", "-u", "-S", pane.socket, "attach-session", "-E", "-t", target]
        ends_with_client = [";", "set-option", "-t", target, "destroy-unattached", "on"]
        env = {name: value for name, value in os.environ.items() if name != "TMUX"}  # or tmux may refuse to nest
        done = subprocess.run([*client, *ends_with_client], env=env, stderr=subprocess.PIPE, errors="replace")
        if done.returncode and done.stderr.strip():
            raise failure(done.stderr)
    finally:
        with suppress(PaneGone):
            tmux(pane.socket, "if-shell", "-F", f"#{{N/s:{session}}}", f"kill-session -t {target}")
