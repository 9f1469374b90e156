"""Keeping the operator's commands from lanes and probes.

A guard against mistakes and eager agents, not against a hostile program: a lane runs as the user.
"""

import os
from contextlib import suppress

import psutil

from engine import environment
from engine.conduct.ledger import Ledger, dump
from engine.conduct.rules.events import Overstepped
from engine.errors import UserError
from engine.lane.requests import submit


def refuse_unless_operator(ledger: Ledger, command: str) -> None:
    """Clearing the environment does not help a lane: its ancestors are looked at too."""
    conductor = ledger.conductor_pid()
    for process in _lineage():
        with suppress(psutil.Error):
            env = process.environ()
            marked = environment.LANE in env or environment.PROBE in env
            ours = process.pid == os.getpid() or env.get(environment.HOME) == ledger.store.home
            if (marked and ours) or process.pid == conductor:
                if fleet := env.get(environment.LANE):
                    event = Overstepped(fleet=fleet, command=command)
                    submit(ledger.store, ledger.run, None, Overstepped.__name__, dump(event))
                raise UserError(f"`{command}` is the operator's: it cannot be run from inside a lane or a probe.")


def _lineage() -> list[psutil.Process]:
    """This process, its ancestors, and its session's leader, who outlasts a double fork."""
    me = psutil.Process()
    lineage = [me, *me.parents()]
    with suppress(psutil.Error):
        lineage.append(psutil.Process(os.getsid(0)))
    return lineage
