"""From the probes to the one authorization."""

from engine.conduct.rules import events
from engine.conduct.rules.effects import Effects, Fail, Freeze, Note, Prepare, ProbeFleet
from engine.conduct.rules.state import Lane, Phase, Run
from engine.errors import UserError, nearest
from engine.plan.model import NONE_INSTALLED
from engine.text import count


def nothing_installed(missing: dict[str, str]) -> str:
    whys = [f"{fleet} is missing: {why}" for fleet, why in missing.items()]
    return "\n".join([NONE_INSTALLED, *whys])


def began(run: Run, event: events.Began) -> Effects:
    run.probing = list(event.roster)
    yield from map(ProbeFleet, event.roster)


def skip_probe(run: Run, event: events.SkipProbe) -> Effects:
    if event.fleet not in run.probing:
        raise UserError(f"{event.fleet!r} is not being probed.", nearest(event.fleet, run.probing))
    run.probes_skipped.append(event.fleet)
    yield Note("probe skipped", event.fleet)


def probed(run: Run, event: events.Probed) -> Effects:
    run.probing.remove(event.fleet)
    if event.missing is None:
        run.any_installed = True
    else:
        run.missing[event.fleet] = event.missing
    yield from ()


def finish_selecting(run: Run) -> Effects:
    """Even a stopped run waits for its probes, which have worktrees to remove."""
    if run.probing:
        return
    if run.stopping:
        run.phase = Phase.DONE
    elif not run.any_installed:
        run.phase = Phase.DONE
        yield Fail(nothing_installed(run.missing))
    else:
        run.phase = Phase.CONFIRM


def authorize(run: Run, event: events.Authorize, now: float) -> Effects:
    if run.phase is not Phase.CONFIRM:
        raise UserError(f"No plan awaits authorization: the run is in its {run.phase} phase.")
    plan = event.plan
    run.authorized_at, run.deadline, run.pool = now, now + plan.budget.wall_clock_s, plan.budget.slots
    yield Freeze(event)
    yield Note(f"Authorized: {count(len(plan.lanes), 'lane')} on {count(run.pool, 'slot')}")
    if run.dry_run:
        run.phase = Phase.DONE
        return
    run.phase = Phase.DISPATCH
    run.lanes = {
        it.fleet: Lane(it.fleet, it.stage, it.wave, it.concurrency, it.after, it.serialized_with, it.reprobe)
        for it in plan.lanes
    }
    yield Prepare()


def prepared(run: Run, event: events.Prepared) -> Effects:
    run.prepared = True
    if event.failure:
        run.phase, run.lanes = Phase.DONE, {}
        yield Fail(event.failure)
