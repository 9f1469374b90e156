"""The first process of every member's pane. It starts the program once the placement is on record, and reports its end.

tmux takes only short commands and shows them to anyone, so the program and its environment come in a private file.
tmux 3.3 can also miss a program's end, with its status and its `pane-died` hook, so we wait for it ourselves.
"""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from engine import environment
from engine.crew import registry
from engine.crew.registry import Member
from engine.store.database import Store
from engine.store.doorbell import ring

LAUNCH_FILE = "launch.json"
"""In the member's folder: `[argv, env]`. Removed once read."""
_SET_BY_TMUX = ("TMUX", "TMUX_PANE", "TERM")
_NOT_FOUND, _NOT_RUNNABLE, _SIGNALLED = 127, 126, 128


def keep(home: str, id: int) -> int:
    """Run member `id`'s program in this pane, and return its exit status. A pane that nobody owns closes itself."""
    with Store(home) as store, registry.pane_lock(store, id):  # free once its creator has finished, or died
        member = registry.find_member(store, id)
        launch = _take_launch(member) if member else None
    if not member or not launch or member.pane != os.environ["TMUX_PANE"]:
        return subprocess.run(["tmux", "kill-pane", "-t", os.environ["TMUX_PANE"]]).returncode
    argv, env = launch
    env |= {name: os.environ[name] for name in _SET_BY_TMUX} | registry.identity_variables(store, member)
    with _watched(home, member):
        code = _run(argv, env, member, home)
        if os.path.isdir(member.folder):
            with Store(home) as store:
                store.db.execute("UPDATE members SET exit_code = ? WHERE id = ? AND mark = ?", (code, id, member.mark))
                store.ring(registry.crew_topic(member.crew))
    return code if code >= 0 else _SIGNALLED - code


@contextmanager
def _watched(home: str, member: Member) -> Iterator[None]:
    """Should we be killed before the block ends, a detached shell sees its pipe close, and rings the crew for us."""
    theirs, ours = os.pipe()
    announce = [environment.executable(), "pane", "died", home, str(member.crew)]
    watch = ["/bin/sh", "-c", 'exec 3<&0 >/dev/null 2>&1; (read -r _ <&3 || exec "$@") &', "sh", *announce]
    subprocess.run(watch, stdin=theirs, cwd=os.sep, start_new_session=True, check=True)
    yield
    os.write(ours, b"\n")


def _take_launch(member: Member) -> tuple[list[str], dict[str, str]] | None:
    with suppress(FileNotFoundError), open(os.path.join(member.folder, LAUNCH_FILE), encoding="utf-8") as file:
        os.unlink(file.name)
        argv, env = json.load(file)
        return argv, env
    return None


def _run(argv: list[str], env: dict[str, str], member: Member, home: str) -> int:
    for keyboard in (signal.SIGINT, signal.SIGQUIT):
        signal.signal(keyboard, lambda *_: None)  # the program gets these too, and decides
    try:
        os.chdir(member.cwd)
        program = subprocess.Popen(argv, env=env)
    except OSError as error:
        print(f"{error.filename or argv[0]}: {error.strerror}", file=sys.stderr)
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE

    def pass_on(number: int, _: object) -> None:
        program.send_signal(number)
        ring(home, registry.crew_topic(member.crew))  # a hang-up means that the pane is gone, whatever the program does

    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, pass_on)
    code = program.wait()
    for ending in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(ending, signal.SIG_IGN)
    return code
