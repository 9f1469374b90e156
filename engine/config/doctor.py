"""Whether this machine and this repository are ready for a run. It changes nothing in the repository."""

import os
import sqlite3
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from engine.config.copies import files_to_copy
from engine.config.file import FILE_NAME
from engine.config.load import load_config
from engine.config.model import Config, Fleet
from engine.config.skills import find_skill, why_missing
from engine.errors import UserError
from engine.hosts.git.repository import Repository
from engine.hosts.programs import PROGRAMS, require
from engine.store.database import Store
from engine.store.home import state_home
from engine.text import count

_ALWAYS_NEEDED = ("git", "tmux")


class Health(StrEnum):
    OK = "ok"
    NOTE = "note"
    """Runs work without it."""
    PROBLEM = "problem"


class Finding(NamedTuple):
    name: str
    health: Health
    detail: str
    remedy: str = ""


def examine(folder: str) -> list[Finding]:
    """An agent CLI or gh is a problem only if the roster needs it."""
    findings = [_examine(name, partial(require, name)) for name in _ALWAYS_NEEDED]
    findings.append(_examine("state", _state_folder))
    project, config = _project(folder)
    needed = {name for fleet in config.fleets for name in _programs(fleet)}
    optional = [
        _examine(name, partial(require, name), Health.PROBLEM if name in needed else Health.NOTE)
        for name in PROGRAMS
        if name not in _ALWAYS_NEEDED
    ]
    return findings + project + optional


def _examine(name: str, look: Callable[[], str | None], otherwise: Health = Health.PROBLEM) -> Finding:
    try:
        return Finding(name, Health.OK, look() or "set")
    except UserError as error:
        spared = " No fleet here needs it." if otherwise is Health.NOTE and name in PROGRAMS else ""
        return Finding(name, otherwise, error.cause + spared, error.remedy)


def _state_folder() -> str:
    try:
        with Store() as store, store.transaction():
            return store.home
    except (OSError, sqlite3.DatabaseError) as error:
        raise UserError(
            f"{state_home()} cannot be used: {error}.", "Set FLEET_COMMAND_HOME to another folder."
        ) from error


def _project(folder: str) -> tuple[list[Finding], Config]:
    try:
        repository = Repository.containing(folder)
    except UserError as error:
        return [Finding("repository", Health.NOTE, error.cause, error.remedy)], Config()
    identity = _examine("identity", repository.require_identity)
    try:
        config = load_config(repository.root)
    except UserError as error:
        return [identity, Finding("configuration", Health.PROBLEM, error.cause, error.remedy)], Config()
    source = FILE_NAME if os.path.exists(os.path.join(repository.root, FILE_NAME)) else "the defaults"
    skills = [(fleet, why_missing(fleet, find_skill(fleet, repository.root))) for fleet in config.fleets if fleet.skill]
    return [
        _examine("repository", partial(_base, repository, config)),
        identity,
        Finding("configuration", Health.OK, f"{count(len(config.fleets), 'fleet')}, from {source}"),
        *_idle_copies(repository.root, config),
        *(Finding(fleet.name, Health.NOTE, why) for fleet, why in skills if why),
    ], config


def _idle_copies(root: str, config: Config) -> list[Finding]:
    remedy = f"Create it, or correct `copy` under [repo] in {FILE_NAME}."
    idle = (entry for entry in config.repo.copied if not files_to_copy(root, entry))
    return [
        Finding("copy", Health.NOTE, f"{entry} matches nothing, so worktrees go without it.", remedy) for entry in idle
    ]


def _base(repository: Repository, config: Config) -> str:
    base = repository.base(config.repo.base)
    behind = f", {count(base.behind, 'commit')} behind its remote" if base.behind else ""
    return f"{repository.root}, on the base {base.branch}{behind}"


def _programs(fleet: Fleet) -> list[str]:
    return [fleet.agent.backend] * bool(fleet.skill or fleet.prompt) + ["gh"] * (fleet.publish == "pr")
