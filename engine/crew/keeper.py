"""The first process of every member's pane. It starts the program once the placement is on record, and reports its end.

tmux takes only short commands and shows them to anyone, so the program and its environment come in a private file.
tmux 3.3 can also miss a program's end, which is why we wait for it ourselves.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from engine.crew import registry
from engine.crew.registry import Member
from engine.store.database import Store
from engine.store.doorbell import ring

_SET_BY_TMUX = ("TMUX", "TMUX_PANE", "TERM")
_NOT_FOUND, _NOT_RUNNABLE, _SIGNALLED = 127, 126, 128


def launch_file(member: Member) -> str:
    return os.path.join(member.folder, "launch.json")


def write_private(path: str, text: str) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text)


def write_launch(member: Member, argv: list[str], env: dict[str, str]) -> None:
    write_private(launch_file(member), json.dumps([argv, env]))


def keep(home: str, id: int) -> int:
    """Run member `id`'s program in this pane, and return its exit status. A pane that nobody owns closes itself."""
    with Store(home) as store, registry.pane_lock(store, id):  # free once its creator has finished, or died
        member = registry.find_member(store, id)
        launch = _take_launch(member) if member else None
    if not member or not launch or member.pane != os.environ["TMUX_PANE"]:
        return subprocess.run(["tmux", "kill-pane", "-t", os.environ["TMUX_PANE"]]).returncode
    argv, env = launch
    code = _run(argv, env | {name: os.environ[name] for name in _SET_BY_TMUX}, member, home)
    if os.path.isdir(member.folder):
        with Store(home) as store:
            store.db.execute("UPDATE members SET exit_code = ? WHERE id = ? AND mark = ?", (code, id, member.mark))
            store.ring(registry.crew_topic(member.crew))
    return code if code >= 0 else _SIGNALLED - code


def _take_launch(member: Member) -> tuple[list[str], dict[str, str]] | None:
    with suppress(FileNotFoundError), open(launch_file(member), encoding="utf-8") as file:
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
