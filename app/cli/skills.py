"""`skills install`: the Director's and the member's roles, where agents look for skills."""

import os
from argparse import ArgumentParser, Namespace

from app.cli.common import action, actions, emit, table
from engine.errors import UserError


def skills(parser: ArgumentParser) -> None:
    install = action(actions(parser), "install", _install, "install the roles, or bring them up to date")
    install.add_argument(
        "--host", action="append", metavar="NAME", help="claude, codex or opencode; default: each that is installed"
    )
    install.add_argument(
        "--scope", choices=("user", "project"), default="user", help="your home folder (default), or this repository"
    )
    install.add_argument("--force", action="store_true", help="replace edited files, keeping a copy of each")


def _install(args: Namespace) -> None:
    import shutil
    from pathlib import Path

    from engine.crew.roles import role_folders
    from engine.hosts.agents.known import AGENTS, agent_named
    from engine.hosts.agents.skills import install_skills
    from engine.hosts.git.repository import Repository

    agents = [agent_named(name) for name in args.host or filter(shutil.which, AGENTS)]
    if not agents:
        raise UserError(f"None of {', '.join(AGENTS)} is installed.", "Name one with --host to install for it anyway.")
    if args.scope == "user":
        destinations = [agent.user_skills() for agent in agents]
    else:
        destinations = [Path(Repository.containing(os.getcwd()).root, agent.project_skills) for agent in agents]
    done = install_skills(role_folders(), destinations, force=args.force)
    rows = [(it.outcome, str(it.path), it.backup and str(it.backup)) for it in done]
    columns = ("outcome", "path", "backup")
    emit(args, [dict(zip(columns, row, strict=True)) for row in rows], table([it.upper() for it in columns], rows))
