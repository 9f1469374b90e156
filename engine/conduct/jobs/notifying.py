"""The operator's own `notify` command."""

from engine.conduct.jobs.desk import Desk
from engine.conduct.rules import effects, events
from engine.hosts.process import argv_of, run_captured
from engine.text import one_line

NOTICE = "FLEET_COMMAND_NOTICE"
_TIME_LIMIT_S = 30


def notify(desk: Desk, job: effects.Notify) -> events.Event:
    if command := desk.setup.config.notify:
        notice = {NOTICE: one_line(f"{desk.setup.name}: {job.text}")}
        finished = run_captured(argv_of(command), desk.setup.root, env=notice, timeout=_TIME_LIMIT_S)
        if not finished.ok:
            desk.note(f"The notify command {finished.failure(2)}")
    return events.Event()
