"""Reading each fleet's queue, through `--report-only` and nothing else."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

from pydantic import BaseModel, ConfigDict, Field

from engine import environment
from engine.conduct.commands import command_of, why_missing
from engine.conduct.places import Places, new_token
from engine.conduct.view import Setup
from engine.config.documents import parse_json
from engine.config.model import Fleet
from engine.config.skills import find_skill
from engine.environment import redact
from engine.errors import UserError
from engine.hosts.git.worktrees import add_worktree, discard_worktree
from engine.hosts.process import Finished, run_captured
from engine.lane.documents import Assignment
from engine.plan.model import Probe, ProbeStatus, QueueItem

SIDE_BY_SIDE = 16


class PrintedItem(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str | None = None
    title: str | None = None
    paths: list[str] | None = None


class ProbeOutput(BaseModel):
    """What a probe prints. Other keys are its own business."""

    depth: int | None = Field(ge=0)
    items: list[PrintedItem] | None = None
    unavailable: list[str] | None = None
    missing: str | None = None
    note: str | None = None


class Prober:
    """Runs probes from any number of threads: some side by side, and agents at most `slots` at once."""

    def __init__(self, slots: int) -> None:
        self._any = threading.Semaphore(SIDE_BY_SIDE)
        self._agents = threading.Semaphore(slots)

    def probe(self, context: Assignment, folder: str, cancel: threading.Event) -> Probe:
        """What is known of `context.config`'s queue. A failure is a result. `folder` is new, and goes again."""
        fleet = context.config
        if why := why_missing(fleet, context.root):
            return Probe(status=ProbeStatus.MISSING, detail=why)
        if not fleet.report_only:
            return Probe(status=ProbeStatus.UNPROBED, detail="it has no gate-free probe")
        try:
            with self._agents if fleet.skill else nullcontext(), self._any:
                finished = None if cancel.is_set() else _run_in_throwaway_worktree(context, folder, cancel)
        except UserError as error:
            return Probe(status=ProbeStatus.FAILED, detail=error.cause)
        if not finished or cancel.is_set():
            return Probe(status=ProbeStatus.UNPROBED, detail="its probe was skipped")
        return read_probe(finished)


def read_probe(finished: Finished) -> Probe:
    if not finished.ok:
        return Probe(status=ProbeStatus.FAILED, detail=finished.failure())
    try:
        output = parse_json(ProbeOutput, finished.stdout, "Its output")
    except UserError as error:
        last_lines = finished.failure().partition("\n")[2]
        return Probe(status=ProbeStatus.FAILED, detail=f"{redact(error.cause)}\n{last_lines}".strip())
    if output.missing:
        return Probe(status=ProbeStatus.MISSING, detail=redact(output.missing))
    items = [
        QueueItem(id=item.id or str(number), title=redact(item.title or ""), paths=item.paths or [])
        for number, item in enumerate(output.items or [], 1)
    ]
    unavailable = list(map(redact, output.unavailable or []))
    return Probe(depth=output.depth, items=items, unavailable=unavailable, detail=redact(output.note or ""))


def probe_all(setup: Setup, contexts: dict[str, Assignment], places: Places) -> dict[str, Probe]:
    """Every probe of a plan that no run will follow. Nothing of them is left, even after an interrupt."""
    prober, cancel = Prober(setup.choices.budget.slots), threading.Event()
    with ThreadPoolExecutor(max(1, len(contexts))) as pool:
        try:
            probes = {
                fleet: pool.submit(prober.probe, context, os.path.join(places.probes, new_token()), cancel)
                for fleet, context in contexts.items()
            }
            return {fleet: future.result() for fleet, future in probes.items()}
        finally:
            cancel.set()
            pool.shutdown()
            shutil.rmtree(places.folder, ignore_errors=True)


def _run_in_throwaway_worktree(context: Assignment, folder: str, cancel: threading.Event) -> Finished:
    worktree, workspace = os.path.join(folder, "worktree"), os.path.join(folder, "workspace")
    os.makedirs(workspace, exist_ok=True)
    try:
        with open(described := os.path.join(folder, "assignment.json"), "w", encoding="utf-8") as file:
            file.write(context.model_copy(update={"workspace": workspace}).model_dump_json())
        add_worktree(context.root, worktree, context.base)
        return _run(context.config, context.root, worktree, {environment.PROBE: described}, cancel)
    finally:
        discard_worktree(context.root, worktree)
        shutil.rmtree(folder, ignore_errors=True)


def _run(fleet: Fleet, root: str, worktree: str, env: dict[str, str], cancel: threading.Event) -> Finished:
    if fleet.skill and (skill := find_skill(fleet, root)):
        from engine.conduct.skills import probe_skill

        return probe_skill(fleet, skill, worktree, env, cancel)
    argv = command_of(fleet, root, worktree, "--report-only")
    return run_captured(argv, worktree, env=env, timeout=fleet.probe_timeout_s, cancel=cancel)
