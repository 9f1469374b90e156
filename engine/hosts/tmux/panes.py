"""Reading panes and typing into them."""

import functools
import os
import sys
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.hosts.tmux.command import MARK, OwnedPane, PaneGone, if_ours, proved, tmux

TYPED_AT = "@fleet_command_typed_at"
"""A pane option: the Unix time at which the console last passed on a person's key."""
_SLACK = 200
"""Rows of history read beyond those asked for, as some will be blank or wrapped."""
_EPITAPH = "Pane is dead ("
_CAPTURES_A_CALL = 40
"""tmux refuses a command line above about 16 KB."""
_LONGEST_EDITED_LINE = 4000 if sys.platform == "linux" else 1000
_LOCAL_MODES = 3


class PaneFacts(NamedTuple):
    session: str
    pid: int
    dead: bool
    exit_code: int | None
    """Negative for a signal. None while it lives, or if tmux missed its end."""
    last_output: int
    """In its window, as a Unix time."""
    width: int
    height: int
    zoomed: bool
    input_off: bool
    tty: str


_FIELDS = (
    *("pane_id", "session_id", "pane_pid", "pane_dead", "pane_dead_status", "pane_dead_signal"),
    *("window_activity", "pane_width", "pane_height", "window_zoomed_flag", "pane_input_off", "pane_tty"),
)
_FORMAT = "|".join([MARK, *(f"#{{{field}}}" for field in _FIELDS)])


def list_panes(socket: str) -> dict[OwnedPane, PaneFacts]:
    """Every pane of the server, in one call; none if the server is gone."""
    try:
        listing = tmux(socket, "list-panes", "-a", "-F", _FORMAT)
    except PaneGone:
        return {}
    panes = {}
    for line in listing.splitlines():
        mark, id, session, pid, dead, status, signal, activity, width, height, zoomed, off, tty = line.split("|")
        code = int(status) if status else -int(signal) if signal.isdecimal() else None
        panes[OwnedPane(socket, id, mark)] = PaneFacts(
            *(session, int(pid), dead == "1", code, int(activity)),
            *(int(width), int(height), zoomed == "1", off == "1", tty),
        )
    return panes


def live_panes(socket: str) -> set[OwnedPane]:
    """Those whose programs have not ended."""
    return {pane for pane, facts in list_panes(socket).items() if not facts.dead}


def last_lines(panes: Sequence[OwnedPane], count: int) -> dict[OwnedPane, list[str]]:
    """The last `count` lines that hold text, with wrapped rows joined, of those of a server's `panes` still there."""
    back = count + _SLACK
    found = {pane: (lines, history) for pane, lines, history in _capture(panes, back)}
    sparse = [pane for pane, (lines, history) in found.items() if len(lines) <= count and history > back]
    whole = {pane: lines for pane, lines, _ in _capture(sparse, None)}
    return {pane: whole.get(pane, lines)[-count:] for pane, (lines, _) in found.items()}


def _capture(panes: Sequence[OwnedPane], back: int | None) -> Iterator[tuple[OwnedPane, list[str], int]]:
    """Each pane with its lines from `back` rows up, or from the very top, and the rows in its history."""
    divider = os.urandom(8).hex()
    for start in range(0, len(panes), _CAPTURES_A_CALL):
        batch, commands = panes[start : start + _CAPTURES_A_CALL], []
        for pane in batch:
            facts = f"display-message -p -t {pane.id} '#{{history_size}} #{{pane_dead}}'"
            guarded = if_ours(pane, f"{facts} ; capture-pane -p -J -S -{back or ''} -t {pane.id}")
            commands += [*guarded, ";", "display-message", "-p", divider, ";"]
        try:
            outputs = tmux(batch[0].socket, *commands).split(f"{divider}\n")
        except PaneGone:
            return
        for pane, output in zip(batch, outputs, strict=False):
            with suppress(PaneGone):
                yield pane, *_text_and_history(proved(pane, output))


def _text_and_history(captured: str) -> tuple[list[str], int]:
    header, *rows = captured.split("\n")
    history, dead = header.split()
    lines = [row.rstrip() for row in rows if row.strip()]
    if dead == "1" and lines and lines[-1].startswith(_EPITAPH):
        lines.pop()
    return lines, int(history)


def would_cut_short(facts: PaneFacts, line: str) -> bool:
    """For a program that leaves line editing to its terminal, the kernel silently drops the end of a long line."""
    if len(line.encode()) <= _LONGEST_EDITED_LINE:
        return False
    with open(facts.tty, "rb", 0, opener=lambda path, flags: os.open(path, flags | os.O_NOCTTY)) as terminal:
        return bool(termios.tcgetattr(terminal)[_LOCAL_MODES] & termios.ICANON)


def paste(pane: OwnedPane, text: str, *, bracketed: bool = False) -> None:
    """Give the program exactly these characters. Raises PaneGone if none was sent.

    Unlike `send-keys`, a buffer is not parsed by tmux, mirrored by `synchronize-panes` or swallowed by copy mode.
    """
    buffer = f"fleet-command-{os.urandom(8).hex()}"
    flags = "-dr" + "p" * bracketed + _verbatim_flag(pane.socket)
    guarded = if_ours(
        pane,
        f"paste-buffer {flags} -b {buffer} -t {pane.id}",
        unless="#{||:#{pane_dead},#{pane_input_off}}",  # a paste into a dead pane crashes tmux 3.3
        otherwise=f"delete-buffer -b {buffer}",
    )
    proved(pane, tmux(pane.socket, "load-buffer", "-b", buffer, "-", ";", *guarded, stdin=text.encode()))


@functools.cache
def _verbatim_flag(socket: str) -> str:
    """From 3.7 on, tmux spells out a buffer's control characters, Escape among them, unless it is given -S."""
    usage = tmux(socket, "list-commands", "-F", "#{command_list_usage}", "paste-buffer")
    return "S" if "S" in usage.partition("]")[0] else ""


def seconds_since_keys(pane: OwnedPane) -> float:
    """Since a person last pressed a key in this pane, from a terminal or the console; infinite if none has."""
    forwarded = ("display-message", "-p", "-t", pane.id, f"#{{{TYPED_AT}}}")
    fields = "#{pane_id} #{client_control_mode} #{client_created} #{client_activity}"
    typed_at, *lines = tmux(pane.socket, *forwarded, ";", "list-clients", "-F", fields).splitlines()
    clients = map(str.split, lines)
    presses = [last for id, control, since, last in clients if id == pane.id and control == "0" and last != since]
    return time.time() - max(map(float, [typed_at or "-inf", *presses]))
