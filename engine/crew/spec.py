"""What a member is to be, checked before anything is written."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from engine.crew.registry import Member
from engine.errors import BAD_USAGE, UserError
from engine.hosts.agents.agent import write_private
from engine.hosts.agents.registry import COMMAND, backend_named
from engine.limits import refuse_oversize

PLACEHOLDERS = ("fleet_id", "member_id", "director_member_id", "backend")
_SPEC_FILE = "spec.json"
_LONGEST_NAME = 200
# `${backend_url}` and the like belong to a shell.
_BRACED = re.compile(r"(?<!\$)\{( *[A-Za-z][\w -]{3,30})\}")
_CLOSENESS = 0.85
_UNDECODED = re.compile("[\udc80-\udcff]")


class MemberSpec(NamedTuple):
    name: str
    cwd: str
    backend: str | None = None
    """By default `command` if there is an `argv`, else the Director's."""
    model: str | None = None
    effort: str | None = None
    permissions: str | None = None
    prompt: str = ""
    argv: Sequence[str] = ()
    env: Mapping[str, str] = {}
    """On top of the caller's environment. Never stored."""
    lane: bool = False
    may_merge: bool = False
    log: str | None = None
    """A file that gets all of the pane's output, from the first byte."""
    readable: Sequence[str] = ()
    writable: Sequence[str] = ()
    """Folders outside `cwd` that an agent may use."""


def _bad(cause: str, remedy: str = "") -> UserError:
    return UserError(cause, remedy, exit_code=BAD_USAGE)


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise _bad(f"A name is one line of 1 to {_LONGEST_NAME} printable characters.")


def validated(spec: MemberSpec, director: Member) -> MemberSpec:
    """`spec` with its backend decided and its paths absolute. Raises UserError for what could not be launched."""
    check_name(spec.name)
    if not os.path.isdir(spec.cwd):
        raise _bad(f"The folder {spec.cwd} does not exist.")
    if _UNDECODED.search(os.path.abspath(spec.cwd)):
        raise _bad(f"The name of the folder {spec.cwd} is not UTF-8.")
    refuse_oversize(len(spec.prompt.encode()), "The prompt")
    if "\0" in spec.prompt or any("\0" in word for word in spec.argv):
        raise _bad("A prompt or a command cannot hold a NUL character.")
    check_identity(spec.prompt)
    backend = backend_named(spec.backend or (COMMAND if spec.argv else director.backend))
    if backend.is_agent and (spec.argv or not spec.prompt.strip()):
        raise _bad(f"The {backend.name} backend takes a prompt, and no command.", "Give PROMPT or `--file F`.")
    if not backend.is_agent and not spec.argv:
        raise _bad(
            f"The {backend.name} backend takes a command.", "Put it after `--`, or choose an agent's `--backend`."
        )
    backend.validate(spec.model, spec.effort, spec.permissions)
    return spec._replace(
        backend=backend.name, cwd=os.path.abspath(spec.cwd), log=spec.log and os.path.abspath(spec.log)
    )


def check_identity(prompt: str) -> None:
    """Refuse a near miss of a placeholder, which would reach the member unfilled. Other braces are just text."""
    meant = {name.replace("_", ""): name for name in PLACEHOLDERS} | {"directorid": "director_member_id"}
    for word in dict.fromkeys(_BRACED.findall(prompt)):
        if word not in PLACEHOLDERS:
            from difflib import get_close_matches

            if close := get_close_matches(re.sub(r"[ _-]", "", word.lower()), meant, n=1, cutoff=_CLOSENESS):
                remedy = f"Did you mean {{{meant[close[0]]}}}?"
                raise _bad(f"The prompt has an unknown placeholder {{{word}}}.", remedy)


def with_identity(text: str, member: Member, director: Member) -> str:
    values = dict(zip(PLACEHOLDERS, (member.crew, member.id, director.id, member.backend), strict=True))
    return _BRACED.sub(lambda match: str(values.get(match[1], match[0])), text)


def remember(member: Member, spec: MemberSpec) -> None:
    """Keep what a replacement needs, less the environment, until the member is deleted."""
    write_private(member.folder, _SPEC_FILE, json.dumps(spec._replace(env={})._asdict()))


def recall(member: Member) -> MemberSpec:
    try:
        with open(os.path.join(member.folder, _SPEC_FILE), encoding="utf-8") as file:
            return MemberSpec(**json.load(file))
    except FileNotFoundError:
        cause = f"What {member} was started with is no longer known."
        raise UserError(cause, "Delete it, and create another.") from None


def forget(member: Member) -> None:
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(member.folder, _SPEC_FILE))
