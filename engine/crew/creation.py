"""Creating a member step by step, and undoing every step if one fails."""

import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple

from engine import environment
from engine.crew import keeper, placing, registry, roles
from engine.crew.registry import Member
from engine.crew.spec import MemberSpec, remember, with_identity
from engine.crew.summons import anonymous_environment, summon_courier
from engine.errors import REFUSED, UserError
from engine.hosts.agents.agent import write_private
from engine.hosts.agents.backend import LaunchRequest
from engine.hosts.agents.registry import backend_named
from engine.hosts.tmux import placement
from engine.hosts.tmux.command import OwnedPane
from engine.store.database import Store

HANDOVER = "FLEET_COMMAND_HANDOVER"
"""Set for a replacement: the path of the text that tells it where its predecessor stood."""
_QUEUE_S = 60.0
"""Creations take turns at the Director's lock, and many may be asked for at once."""

Undo = tuple[str, Callable[[], object]]
"""What would be left behind, and the call that removes it."""


class Succession(NamedTuple):
    predecessor: Member
    handover: str
    resumes: bool
    """Whether to continue the predecessor's conversation."""


def create(store: Store, director: Member, spec: MemberSpec, succession: Succession | None = None) -> Member:
    """Launch a validated `spec`. Its program starts only once its pane is on record, and never after a failure."""
    undos: list[Undo] = []
    with placing.holding(store, director, _QUEUE_S) as current, ExitStack() as held:
        registry.living(current)
        with store.transaction():
            member = _register_pending(store, director, spec, succession)
            held.enter_context(registry.pane_lock(store, member.id))
        try:
            undos.append((f"Member {member.id} is left in the registry", lambda: withdraw(store, member)))
            undos.append((f"The folder {member.folder} is left", lambda: remove_folder(member)))
            _write_launch(store, director, member, spec, succession)
            pane = placing.open_pane(store, director, member)
            undos.append((f"Pane {pane.id} is left open", lambda: placement.close(pane)))
            placement.prepare(pane, member.name, spec.log)
            if member.previewed:
                summon_courier(store, member.crew)
            return _record(store, member, pane, succession)
        except BaseException as cause:
            raise _compensated(cause, undos) from cause.__cause__


def _compensated(cause: BaseException, undos: list[Undo]) -> BaseException:
    """Run every undo, even after one fails. The first cause stays on top and the cleanup errors follow."""
    left = []
    for leftover, undo in reversed(undos):
        try:
            undo()
        except Exception as error:
            left.append(f"{leftover}: {error}")
    if left and isinstance(cause, Exception):
        code = cause.exit_code if isinstance(cause, UserError) else REFUSED
        return UserError(str(cause), "\n".join(["Undoing the creation failed too.", *left]), exit_code=code)
    for leftover in left:
        cause.add_note(leftover)
    return cause


def _register_pending(store: Store, director: Member, spec: MemberSpec, succession: Succession | None) -> Member:
    assert spec.backend
    previewed = backend_named(spec.backend).is_agent or not spec.lane  # a command lane is a script that polls
    replaces = succession and succession.predecessor.id
    cursor = store.db.execute(
        """INSERT INTO members (crew, name, backend, cwd, log, lane, previewed, replaces, created_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (director.crew, spec.name, spec.backend, spec.cwd, spec.log, spec.lane, previewed, replaces, time.time()),
    )
    assert cursor.lastrowid
    return registry.get_member(store, cursor.lastrowid)


def _write_launch(
    store: Store, director: Member, member: Member, spec: MemberSpec, succession: Succession | None
) -> None:
    os.makedirs(member.folder, mode=0o700, exist_ok=True)
    if spec.log:
        os.makedirs(os.path.dirname(spec.log), exist_ok=True)
        os.close(os.open(spec.log, os.O_WRONLY | os.O_CREAT, 0o600))
    remember(member, spec)
    backend = backend_named(member.backend)
    env = anonymous_environment(store)
    env.pop(HANDOVER, None)
    told = [roles.member_role(member, director), with_identity(spec.prompt, member, director)]
    if succession:
        env[HANDOVER] = write_private(member.folder, "handover.md", succession.handover)
        told.append(succession.handover)
    launch = backend.launch(
        LaunchRequest(
            name=member.name,
            home=store.home,
            folder=member.folder,
            cwd=member.cwd,
            prompt="\n\n".join(told) if backend.is_agent else "",
            argv=tuple(spec.argv),
            model=spec.model,
            effort=spec.effort,
            permissions=spec.permissions,
            lane=spec.lane,
            may_merge=spec.may_merge,
            readable=tuple(spec.readable),
            writable=tuple(spec.writable),
            resume_from=succession.predecessor.folder if succession and succession.resumes else None,
        )
    )
    env |= {**spec.env, **launch.env, "PWD": member.cwd, environment.EXECUTABLE: environment.executable()}
    write_private(member.folder, keeper.LAUNCH_FILE, json.dumps([launch.argv, env]))


def _record(store: Store, member: Member, pane: OwnedPane, succession: Succession | None) -> Member:
    with store.transaction() as db:
        db.execute("UPDATE members SET pane = ?, mark = ? WHERE id = ?", (pane.id, pane.mark, member.id))
        if succession:
            registry.living(registry.get_member(store, succession.predecessor.id))  # two may replace it at once
            # Assignments and answers were for the predecessor's own gates; the conductor sends fresh ones.
            db.execute(
                """INSERT INTO messages (sender, recipient, kind, sent_at, text) SELECT sender, ?, kind, sent_at, text
                FROM messages WHERE recipient = ? AND acked_at IS NULL AND kind = 'text' ORDER BY id""",
                (member.id, succession.predecessor.id),
            )
            registry.deregister(store, succession.predecessor)
        return registry.get_member(store, member.id)


def withdraw(store: Store, member: Member) -> None:
    """Remove a placement that never completed. Should its pane exist, the keeper finds no owner and closes it."""
    store.db.execute("DELETE FROM members WHERE id = ?", (member.id,))


def remove_folder(member: Member) -> None:
    if os.path.exists(member.folder):
        shutil.rmtree(member.folder)
