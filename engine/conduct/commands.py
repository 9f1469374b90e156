"""What a fleet runs, and whether that is installed."""

import os
import shlex
import shutil

from engine.config import skills
from engine.config.model import AGENTS, Command, Fleet
from engine.environment import executable
from engine.errors import UserError
from engine.hosts.agents.registry import backend_named
from engine.hosts.process import argv_of

_SHELL_SYNTAX = frozenset("$`|&;<>(){}*?~=#\n")


def command_of(fleet: Fleet, root: str, worktree: str, *flags: str) -> list[str]:
    """A script that is not committed is absent from the worktree, so it is run from the operator's checkout."""
    command = fleet.command or [executable(), "recipe"]
    program = _program(command)
    if program and "/" in program and not os.path.exists(os.path.join(worktree, program)):
        words = shlex.split(command) if isinstance(command, str) else command
        command = [os.path.join(root, program), *words[1:]]
    return argv_of(command, *flags)


def why_missing(fleet: Fleet, root: str) -> str | None:
    """None if the fleet is installed, as far as that can be told without running it."""
    if fleet.skill and (why := skills.why_missing(fleet, skills.find_skill(fleet, root))):
        return why
    if fleet.skill or fleet.prompt:
        try:
            backend_named(fleet.agent.backend).validate(fleet.agent.model, fleet.agent.effort, fleet.agent.permissions)
        except UserError as error:
            others = [] if shutil.which(fleet.agent.backend) else list(filter(shutil.which, AGENTS))
            return error.cause + (f' To use {others[0]}, set backend = "{others[0]}" under [agent].' if others else "")
    program = _program(fleet.command or fleet.queue or "")
    if program and not (os.path.exists(os.path.join(root, program)) if "/" in program else _on_path(program)):
        return f"{program} is not installed"
    return None


def _program(command: Command) -> str | None:
    """Its first word, unless only a shell could tell what it runs."""
    if not isinstance(command, str):
        return command[0]
    try:
        return None if _SHELL_SYNTAX.intersection(command) else next(iter(shlex.split(command)), None)
    except ValueError:
        return None


def _on_path(program: str) -> bool:
    return program in ("exec", "exit", "cd", "command", ".", ":") or bool(shutil.which(program))
