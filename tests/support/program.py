"""The installed program, called as users call it."""

import json
import os
import subprocess
import time


def fleet_command(*args, cwd=None, code=0, stdin="", env=None):
    """Run it and assert its exit code, unless `code` is None."""
    done = subprocess.run(
        [os.environ["FLEET_COMMAND"], *map(str, args)],
        cwd=cwd,
        input=stdin,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert code is None or done.returncode == code, f"{args} exited {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done


def fleet_json(*args, **options):
    return json.loads(fleet_command(*args, "--json", **options).stdout)


def wait_until(look, what="the condition", timeout=120):
    """The first truthy result of `look`. `what` may be a function, called only for the failure's message."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (found := look()):
        assert time.monotonic() < deadline, f"timed out waiting for {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)
    return found
