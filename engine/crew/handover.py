"""What a replacement is told: its predecessor's assignment, messages and artifacts."""

from contextlib import suppress
from itertools import islice

from engine.crew.creation import Succession
from engine.crew.inspection import State, capture, roster
from engine.crew.registry import Member
from engine.crew.spec import MemberSpec
from engine.environment import redact
from engine.hosts.process import run_captured
from engine.hosts.tmux.command import PaneGone
from engine.store.database import Store
from engine.text import visible

_LONGEST_MESSAGE = 8_000
_LONGEST_HISTORY = 40_000
_LISTED = 50
_GIT_ARTIFACTS = {
    "Branch and uncommitted changes": ["status", "--short", "--branch"],
    "Latest commits": ["log", "--oneline", "--decorate", "--max-count=10"],
}


def succession_of(store: Store, old: Member, spec: MemberSpec, carry: str) -> Succession:
    """Gathered while the old pane is still there. Only a crash's conversation is resumed: a stuck one is not."""
    sections = {
        "You are a replacement": (
            f"You take over from {old}, in the same folder and under the same authorization. "
            "Check what it left, keep what is sound and finish its assignment. Do not redo finished work."
        ),
        "From the Director": carry,
        "Its messages, oldest first": _history(store, old),
        **_artifacts(store, old),
    }
    text = "\n\n".join(f"## {title}\n\n{body}" for title, body in sections.items() if body)
    crashed = any(row.member.id == old.id and row.state in (State.DEAD, State.LOST) for row in roster(store, old.crew))
    return Succession(old, visible(redact(text)), resumes=crashed and old.ready and spec.backend == old.backend)


def _history(store: Store, old: Member) -> str:
    """To and from the member and those that it replaced: the first that it got, and as many of the last as fit."""
    rows = store.db.execute(
        """WITH RECURSIVE line(id) AS (SELECT ? UNION SELECT replaces FROM members JOIN line USING (id))
        SELECT id, recipient IN line FROM messages
        WHERE kind != 'ready' AND (recipient IN line OR sender IN line) ORDER BY id""",
        (old.id,),
    ).fetchall()
    kept = {id: _told(store, id) for id in islice((id for id, received in rows if received), 1)}
    room = _LONGEST_HISTORY
    for id, _ in reversed(rows):
        if (room := room - len(told := _told(store, id))) < 0:
            break
        kept[id] = told
    omitted = [f"[{len(rows) - len(kept)} of the earlier messages are left out]"] if len(kept) < len(rows) else []
    return "\n\n".join([*omitted, *(kept[id] for id in sorted(kept))])


def _told(store: Store, id: int) -> str:
    query = "SELECT sender, recipient, acked_at, text FROM messages WHERE id = ?"
    sender, recipient, acked, text = store.db.execute(query, (id,)).fetchone()
    text = redact(text)  # before the cut, which could leave half a secret that nothing would recognize
    shown = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]} [cut short]"
    return f"Message {id}, from {sender} to {recipient}{'' if acked else ', not acknowledged'}:\n{shown}"


def _artifacts(store: Store, old: Member) -> dict[str, str]:
    found = {"Its folder": old.cwd}
    for title, arguments in _GIT_ARTIFACTS.items():
        if (listing := run_captured(["git", *arguments], old.cwd, timeout=30)).ok:
            found[title] = "\n".join(listing.stdout.splitlines()[:_LISTED])
    with suppress(PaneGone):
        found["The end of its pane"] = redact(capture(store, old))[-_LONGEST_MESSAGE:]
    return found
