"""Creating and removing panes. Only ids and argument lists are used, and no global option is set.

libtmux opens a run's panes and closes every pane. `member create` goes without it: its import would double that call.
"""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from engine.hosts.tmux.command import MARK, OwnedPane, PaneGone, TmuxError, failure, if_ours, tmux
from engine.hosts.tmux.panes import PaneFacts

MIN_COLUMNS = 60
MIN_ROWS = 10
_REPORT = ("-d", "-P", "-F", f"#{{pane_id}} {MARK}")


def _libtmux(socket: str, *arguments: str) -> list[str]:
    from libtmux import Server
    from libtmux.exc import LibTmuxException

    try:
        done = Server(socket_path=socket).cmd(*arguments)
    except LibTmuxException as error:
        raise TmuxError(f"tmux cannot be run: {error!r}") from error
    if done.returncode:
        raise failure("\n".join(done.stderr))
    return done.stdout


def _opened(socket: str, reply: Sequence[str]) -> OwnedPane:
    if not reply or not re.fullmatch(r"%\d+ [\d.]+", reply[0]):
        raise TmuxError(f"tmux did not say which pane it opened: {reply!r}.")
    return OwnedPane(socket, *reply[0].split())


def _label(name: str) -> str:
    """tmux expands `#(…)` in names, and reads a final `;` as the end of a command."""
    return re.sub(r"[^\w -]", "_", name)


def _new_window(session: str, name: str, argv: Sequence[str]) -> list[str]:
    """`argv` has two words or more, which keeps the user's default shell out of it."""
    return ["new-window", *_REPORT, "-t", f"{session}:", "-n", _label(name), "--", *argv]


def open_lane_window(socket: str, session: str, name: str, argv: Sequence[str]) -> OwnedPane:
    return _opened(socket, _libtmux(socket, *_new_window(session, name, argv)))


def open_beside(crew: Mapping[OwnedPane, PaneFacts], name: str, argv: Sequence[str]) -> OwnedPane:
    """Halve the roomiest of the `crew`'s panes; if both halves would not be usable, overflow into a new window."""
    first = next(iter(crew))
    if halves := [(pane, direction) for pane, facts in crew.items() if (direction := _split_direction(facts))]:
        pane, direction = max(halves, key=lambda half: crew[half[0]].width * crew[half[0]].height)
        command = ["split-window", *_REPORT, direction, "-t", pane.id, "--", *argv]
    else:
        command = _new_window(crew[first].session, name, argv)
    return _opened(first.socket, tmux(first.socket, *command).splitlines())


def _split_direction(facts: PaneFacts) -> str | None:
    """Side by side if there is room for that. The border takes a column or a row."""
    if facts.zoomed or facts.width < MIN_COLUMNS or facts.height < MIN_ROWS:
        return None
    return "-h" if facts.width > 2 * MIN_COLUMNS else "-v" if facts.height > 2 * MIN_ROWS else None


def prepare(pane: OwnedPane, name: str, log: str | None) -> None:
    """Name a new pane, keep it on screen once its program ends, and append its output to `log`."""
    option = ("set-option", "-p", "-t", pane.id)
    commands = [*option, "remain-on-exit", "on", ";", "select-pane", "-t", pane.id, "-T", _label(name)]
    if log:
        # Through an option, whose value tmux does not expand again.
        commands += [";", *option, "@log", shlex.quote(log), ";", "pipe-pane", "-t", pane.id, "exec cat >> #{@log}"]
    tmux(pane.socket, *commands)


def close(pane: OwnedPane) -> None:
    """Kill the pane if it is still ours. A stranger's pane with the same id is left alone."""
    with suppress(PaneGone):
        _libtmux(pane.socket, *if_ours(pane, f"kill-pane -t {pane.id}"))
