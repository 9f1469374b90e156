"""Starting a crew's courier on demand. Standard library only, as every send passes through here."""

import os

from engine import environment
from engine.crew.registry import PANE_MARK
from engine.store.database import Store
from engine.store.locks import Lock

_NOT_INHERITED = (
    *(environment.MEMBER, PANE_MARK, environment.LANE, environment.PROBE, environment.SLOT),
    *("TMUX", "TMUX_PANE"),
)


def courier_topic(crew: int) -> str:
    return f"courier-{crew}"


def courier_lock(store: Store, crew: int) -> Lock:
    return store.lock(f"courier-{crew}")


def anonymous_environment(store: Store) -> dict[str, str]:
    """The caller's environment, less everything that says which member, lane or pane the caller is."""
    inherited = {name: value for name, value in environment.child_environment().items() if name not in _NOT_INHERITED}
    return inherited | {environment.HOME: store.home}


def summon_courier(store: Store, crew: int) -> None:
    """Start the courier unless it runs. It stays while any member could need it, and is nobody's child."""
    if courier_lock(store, crew).held():
        return
    import subprocess

    with open(store.path("courier.log"), "ab") as log:
        subprocess.run(
            ["/bin/sh", "-c", '"$0" courier "$1" &', environment.executable(), str(crew)],
            env=anonymous_environment(store),
            cwd=os.sep,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            check=True,
        )
