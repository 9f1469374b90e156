"""The Director's and the member's roles. Each is a skill that agents can load, and the source of our prompts."""

import os
import shlex

from engine import environment
from engine.crew.registry import Member

_HERE = os.path.dirname(__file__)
_DIRECTOR, _MEMBER = (os.path.join(_HERE, f"fleet-command-{role}") for role in ("director", "member"))


def role_folders() -> list[str]:
    """The skills' folders, each named as its skill is and holding a SKILL.md."""
    return [_DIRECTOR, _MEMBER]


def member_role(member: Member, director: Member) -> str:
    """What opens an agent member's prompt: who it is, then the member's skill with our executable's absolute path."""
    with open(os.path.join(_MEMBER, "SKILL.md"), encoding="utf-8") as file:
        body = file.read().split("---\n", 2)[2].strip()
    body = body.replace("`fleet-command ", f"`{shlex.quote(environment.executable())} ")
    identity = f"You are {member} of fleet {member.crew}. Your Director is member {director.id}."
    return f"{identity}\n\n{body.replace('DIRECTOR_ID', str(director.id))}\n\n# Your task"
