"""The executable, but its conductor is killed the first time that it reaches each step.

The steps are: before and after each kind of job, halfway through a probe and a launch, and before and after the commit
of each kind of effect. Those already died at are the files in `$FLEET_COMMAND_HOME/deaths`.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path


def die_once(step):
    deaths = Path(os.environ["FLEET_COMMAND_HOME"], "deaths")
    deaths.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        (deaths / step).touch(exist_ok=False)
        os.kill(os.getpid(), signal.SIGKILL)


def around(function, name):
    def mortal(*args):
        die_once(f"before-{name}")
        outcome = function(*args)
        die_once(f"after-{name}")
        return outcome

    return mortal


def half_discarded(discard):
    def mortal(root, path):
        shutil.rmtree(path, ignore_errors=True)
        die_once("within-discard")
        discard(root, path)

    return mortal


def make_mortal():
    from engine.conduct import loop, probing, workers
    from engine.conduct.jobs import launching

    for job, (do, on_failure) in workers.JOBS.items():
        workers.JOBS[job] = (around(do, job.__name__), on_failure)
    launching.prepare_worktree = around(launching.prepare_worktree, "worktree")
    probing.discard_worktree = around(half_discarded(probing.discard_worktree), "discard")
    write, turn, written = loop.write, loop.Conductor._turn, []

    def mortal_write(effect, ledger):
        write(effect, ledger)
        written.append(type(effect).__name__)
        die_once(f"uncommitted-{written[-1]}")

    def mortal_turn(conductor):
        turn(conductor)
        while written:
            die_once(f"committed-{written.pop()}")

    loop.write, loop.Conductor._turn = mortal_write, mortal_turn


def main():
    import fleet_command

    if sys.argv[1:2] == ["conduct"]:
        make_mortal()
    return fleet_command.main()
