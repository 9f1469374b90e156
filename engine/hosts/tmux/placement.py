"""Creating and removing panes, through libtmux. Only ids and argument lists are used, and no global option is set."""

import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from engine.hosts.tmux.command import MARK, OwnedPane, PaneGone, TmuxError, failure, if_ours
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


def _open(socket: str, *arguments: str) -> OwnedPane:
    reply = _libtmux(socket, *arguments)
    if not reply or not re.fullmatch(r"%\d+ [\d.]+", reply[0]):
        raise TmuxError(f"tmux did not say which pane it opened: {reply!r}.")
    return OwnedPane(socket, *reply[0].split())


def _label(name: str) -> str:
    """tmux expands `#(…)` in names, and reads a final `;` as the end of a command."""
    return re.sub(r"[^\w -]", "_", name)


def open_window(socket: str, session: str, name: str, argv: Sequence[str]) -> OwnedPane:
    """`argv` has two words or more, which keeps the user's default shell out of it."""
    return _open(socket, "new-window", *_REPORT, "-t", f"{session}:", "-n", _label(name), "--", *argv)


def open_beside(crew: Mapping[OwnedPane, PaneFacts], name: str, argv: Sequence[str]) -> OwnedPane:
    """Halve the roomiest of the `crew`'s panes; if both halves would not be usable, overflow into a new window."""
    halves = [
        (room, direction, pane)
        for pane, facts in crew.items()
        for direction, room in (("-h", (facts.width - 1) / MIN_COLUMNS), ("-v", (facts.height - 1) / MIN_ROWS))
        if room >= 2 and facts.width >= MIN_COLUMNS and facts.height >= MIN_ROWS and not facts.zoomed
    ]
    if not halves:
        first, facts = next(iter(crew.items()))
        return open_window(first.socket, facts.session, name, argv)
    _, direction, pane = max(halves, key=lambda half: (crew[half[2]].width * crew[half[2]].height, half[1] == "-h"))
    return _open(pane.socket, "split-window", *_REPORT, direction, "-t", pane.id, "--", *argv)


def prepare(pane: OwnedPane, name: str, log: str | None) -> None:
    """Name a new pane, keep it on screen once its program ends, and append its output to `log`."""
    option = ("set-option", "-p", "-t", pane.id)
    commands = [*option, "remain-on-exit", "on", ";", "select-pane", "-t", pane.id, "-T", _label(name)]
    if log:
        # Through an option, whose value tmux does not expand again.
        commands += [";", *option, "@log", shlex.quote(log), ";", "pipe-pane", "-t", pane.id, "exec cat >> #{@log}"]
    _libtmux(pane.socket, *commands)


def close(pane: OwnedPane) -> None:
    """Kill the pane if it is still ours. A stranger's pane with the same id is left alone."""
    with suppress(PaneGone):
        _libtmux(pane.socket, *if_ours(pane, f"kill-pane -t {pane.id}"))
