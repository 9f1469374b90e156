"""Keeping the operator's commands from lanes and probes.

A guard against mistakes and eager agents, not against a hostile program: a lane runs as the user.
"""

import os
from contextlib import suppress

import psutil

from engine import environment
from engine.conduct.ledger import Ledger, dump
from engine.conduct.rules.events import Overstepped
from engine.crew.placing import pane_of
from engine.crew.registry import get_member, members
from engine.errors import UserError
from engine.hosts.tmux.panes import list_panes
from engine.lane.requests import submit


def refuse_unless_operator(ledger: Ledger, command: str) -> None:
    """Clearing the environment does not help a lane: its ancestors are looked at too."""
    lineage = {process.pid for process in _lineage()}
    fleet = os.environ.get(environment.LANE) or next(
        (name for pid, name in _lane_panes(ledger) if pid in lineage), None
    )
    if fleet:
        submit(ledger.store, ledger.run, None, Overstepped.__name__, dump(Overstepped(fleet=fleet, command=command)))
    if fleet or environment.PROBE in os.environ or ledger.conductor_pid() in lineage:
        raise UserError(f"`{command}` is the operator's: it cannot be run from inside a lane or a probe.")


def _lane_panes(ledger: Ledger) -> list[tuple[int, str]]:
    """The first process of each lane's pane, and the lane's name."""
    if not (director := ledger.director_id()):
        return []
    crew = members(ledger.store, get_member(ledger.store, director).crew)
    live = list_panes(crew[0].socket) if crew else {}
    return [(live[pane].pid, it.name) for it in crew if (pane := pane_of(it)) in live and not live[pane].dead]


def _lineage() -> list[psutil.Process]:
    """This process, its ancestors, and its session's leader, who outlasts a double fork."""
    me = psutil.Process()
    lineage = [me, *me.parents()]
    with suppress(psutil.Error):
        lineage.append(psutil.Process(os.getsid(0)))
    return lineage
