"""Calling tmux, and proving on the live pane that it is ours."""

import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from engine.errors import UserError

MARK = "#{pid}.#{start_time}.#{pane_pid}"
"""Pane ids start again with each server. The server's pid and start, with the pane's own pid, do not recur."""
_TIMEOUT_S = 30
_NO_SERVER = ("no server running", "No such file or directory", "Connection refused", "server exited")
_NO_PANE = ("can't find pane", "no current target")
_PROVED = "ours"


class TmuxError(UserError):
    """tmux refused, or could not be asked."""


class PaneGone(TmuxError):
    """The pane or its whole server no longer exists. Nothing was done."""


class OwnedPane(NamedTuple):
    socket: str
    id: str
    mark: str

    @property
    def server_pid(self) -> int:
        return int(self.mark.partition(".")[0])


def failure(complaint: str) -> TmuxError:
    """The error for what tmux wrote to stderr."""
    kind = PaneGone if any(sign in complaint for sign in _NO_SERVER + _NO_PANE) else TmuxError
    return kind(f"tmux: {complaint.strip()}")


def run(*arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    """What tmux prints. An argument that ends in `;` ends a command, so outside text goes through `stdin`."""
    try:
        done = subprocess.run(
            ["tmux", "-u", *arguments], input=stdin, env=env, cwd="/", capture_output=True, timeout=_TIMEOUT_S
        )
    except FileNotFoundError as error:
        raise TmuxError("tmux is not installed.", "Install tmux 3.2 or later.") from error
    except subprocess.TimeoutExpired as error:
        raise TmuxError(f"tmux did not answer within {_TIMEOUT_S} seconds.") from error
    if done.returncode:
        raise failure(done.stderr.decode(errors="replace"))
    return done.stdout.decode(errors="replace")


def tmux(socket: str, *arguments: str, stdin: bytes = b"") -> str:
    """`run`, on the server at `socket`."""
    return run("-S", socket, *arguments, stdin=stdin)


def if_ours(pane: OwnedPane, commands: str, *, unless: str = "0", otherwise: str = "") -> list[str]:
    """Arguments that run `commands` only on the very pane that was marked. The server checks and acts in one step."""
    condition = f"#{{&&:#{{==:#{{pane_id}}.{MARK},{pane.id}.{pane.mark}}},#{{==:{unless},0}}}}"
    return ["if-shell", "-F", "-t", pane.id, condition, f"display-message -p {_PROVED} ; {commands}", otherwise]


def proved(pane: OwnedPane, output: str) -> str:
    """What the commands of `if_ours` printed. Raises PaneGone if they did not run."""
    proof, _, rest = output.partition("\n")
    if proof != _PROVED:
        raise PaneGone(f"Pane {pane.id} is gone, has ended or takes no input.")
    return rest
