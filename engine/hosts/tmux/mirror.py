"""Mirroring panes' screens over one control connection.

tmux does the terminal emulation: an output notice only says that a pane changed, and we capture it. A quiet pane is
captured at once. A busy one is paused, so that its output is not even sent, and captured on a shared tick until it
settles. Panes that nobody watches stay paused.
"""

import asyncio
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from engine.hosts.tmux.command import MARK, OwnedPane
from engine.hosts.tmux.control import Control, connect, quoted
from engine.hosts.tmux.panes import TYPED_AT

_TICK_S = 0.05
_TICK_PER_BUSY_PANE_S = 0.02
"""Many busy panes slow the tick, so that they cost no more than a few."""
_CAPTURES_PER_TICK = 3
"""A quiet pane's allowance. One echoed key often comes as two or three writes."""
_RECONNECT_S = 2.0
"""Only for clients that were detached: a new server comes with new panes, which are tried at once."""
_FACTS = "#{cursor_flag} #{cursor_x} #{cursor_y} #{pane_dead}"
_NOTICE = re.compile(rb"%(extended-output|pause) (%\d+)|%layout-change ")


@dataclass(frozen=True)
class Wanted:
    """The size of a pane's terminal."""

    columns: int
    rows: int


@dataclass(frozen=True)
class Frame:
    lines: tuple[str, ...]
    """The screen's rows with their colour sequences. Colour carries from one row to the next."""
    cursor: tuple[int, int] | None
    """Column and row, unless it is hidden."""
    dead: bool
    """Its program has ended, and tmux has written that at the foot of the screen."""


@dataclass
class _Watched:
    pane: OwnedPane
    frame: Frame | None = None
    changed: bool = False
    """Whether its last capture differed from the one before."""
    capturing: int = 0
    spent: int = 0


class Mirror:
    """Calls `on_frame(pane, frame)` when a watched pane looks different. `run` must be running."""

    def __init__(self, socket: str, on_frame: Callable[[OwnedPane, Frame], None]) -> None:
        self.socket = socket
        self._on_frame = on_frame
        self._control: Control | None = None
        self._wanted: Mapping[OwnedPane, Wanted] = {}
        self._watched: dict[str, _Watched] = {}
        """By id, the wanted panes that have proved to be ours. A server never reuses an id, so once is enough."""
        self._paused: set[str] = set()
        self._new_pane = asyncio.Event()
        self._tick: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        """Stay connected until cancelled. The server may not exist yet, or die and come back."""
        while True:
            self._new_pane.clear()
            if self._wanted:
                with suppress(OSError):
                    async with connect(self.socket) as control:
                        await self._serve(control)
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECONNECT_S if self._wanted else None):
                    await self._new_pane.wait()

    def watch(self, panes: Mapping[OwnedPane, Wanted]) -> None:
        """Mirror these panes and no others, giving their terminals these sizes."""
        before, self._wanted = self._wanted, panes
        self._watched = {id: each for id, each in self._watched.items() if each.pane in panes}
        for pane, wanted in panes.items():
            if before.get(pane) != wanted:
                self._new_pane.set()
                self._start(pane)

    def press(self, pane: OwnedPane, key: str) -> bool:
        """Press the key that tmux calls `key`. False if the pane is out of reach; the key is then dropped."""
        if control := self._keyboard(pane):
            control.send(f"send-keys -t {pane.id} -- {quoted(key)}")
        return bool(control)

    def type(self, pane: OwnedPane, text: str) -> bool:
        """As `press`, for literal characters."""
        if control := self._keyboard(pane):
            control.send(f"send-keys -t {pane.id} -H {text.encode(errors='replace').hex(' ')}")
        return bool(control)

    def paste(self, pane: OwnedPane, text: str) -> bool:
        """As `type`, but bracketed if the program asks for that."""
        if control := self._keyboard(pane):
            control.send(f"set-buffer -b typed -- {quoted(text)}")
            # A paste into a dead pane crashes tmux 3.3, and every lane with it.
            branches = f"'delete-buffer -b typed' 'paste-buffer -d -p -b typed -t {pane.id}'"
            control.send(f"if-shell -F -t {pane.id} '#{{pane_dead}}' {branches}", nested=1)
        return bool(control)

    def _keyboard(self, pane: OwnedPane) -> Control | None:
        """Make way for a key, and hold back the previews that would be typed over it."""
        if not (self._control and pane.id in self._watched and self._watched[pane.id].pane == pane):
            return None
        self._control.send(f"copy-mode -q -t {pane.id}")
        self._control.send(f"set-option -p -t {pane.id} {TYPED_AT} {time.time():.0f}")
        return self._control

    async def _serve(self, control: Control) -> None:
        self._control = control
        try:
            for pane in self._wanted:
                self._start(pane)
            async for lines in control.notices():
                self._notice(lines)
        finally:
            self._control, self._watched, self._paused = None, {}, set()

    def _notice(self, lines: Iterable[bytes]) -> None:
        changed: set[str] = set()
        for notice in filter(None, map(_NOTICE.match, lines)):
            if not notice[2]:
                changed.update(self._watched)
            elif notice[1] == b"pause":  # tmux pauses a pane itself when we fall behind
                self._paused.add(notice[2].decode())
                self._schedule_tick()
            else:
                changed.add(notice[2].decode())
        for pane in changed - self._paused:
            watched = self._watched.get(pane)
            if watched and watched.spent < _CAPTURES_PER_TICK:
                watched.spent += 1
                self._capture(pane)
            else:
                self._set_paused(pane, True)
            if watched:
                self._schedule_tick()

    def _schedule_tick(self) -> None:
        if not self._tick:
            busy = len(self._paused & self._watched.keys())
            delay = max(_TICK_S, busy * _TICK_PER_BUSY_PANE_S)
            self._tick = asyncio.get_running_loop().call_later(delay, self._on_tick)

    def _on_tick(self) -> None:
        self._tick = None
        for pane, watched in self._watched.items():
            if pane not in self._paused:
                watched.spent = 0
            elif self._control:
                self._schedule_tick()
                if not watched.capturing:
                    self._set_paused(pane, watched.changed)
                    self._capture(pane)

    def _start(self, pane: OwnedPane) -> None:
        def begin(proof: list[str]) -> None:
            if self._control and proof == [f"{pane.id} {pane.mark}"] and (wanted := self._wanted.get(pane)):
                self._watched[pane.id] = _Watched(pane)
                self._control.send(f"resize-window -t {pane.id} -x {wanted.columns} -y {wanted.rows}")
                self._set_paused(pane.id, False)
                self._capture(pane.id)

        if self._control:
            self._control.send(f"display-message -p -t {pane.id} '#{{pane_id}} {MARK}'", begin)

    def _set_paused(self, pane: str, paused: bool) -> None:
        # Never `off` in place of `pause`: that freezes the program on tmux 3.6.
        if self._control and paused != (pane in self._paused):
            self._paused ^= {pane}
            self._control.send(f"refresh-client -A '{pane}:{'pause' if paused else 'continue'}'")

    def _capture(self, pane: str) -> None:
        assert self._control
        watched = self._watched[pane]
        watched.capturing += 1
        lines: list[str] = []

        def finish(facts: list[str]) -> None:
            watched.capturing -= 1
            shown, column, row, dead = facts[0].split(" ")
            frame = Frame(tuple(lines), (int(column), int(row)) if shown == "1" else None, dead == "1")
            watched.changed = bool(lines) and frame != watched.frame
            if watched.changed and self._watched.get(pane) is watched:
                watched.frame = frame
                self._on_frame(watched.pane, frame)

        self._control.send(f"capture-pane -p -e -N -t {pane}", lines.extend)
        self._control.send(f"display-message -p -t {pane} '{_FACTS}'", finish)
