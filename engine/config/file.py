"""fleet-command.toml as people write it: the tables and keys that it takes, and the forms that their values take."""

import posixpath
import re
import tomllib
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from engine.config.documents import validated
from engine.config.durations import parse_duration
from engine.config.model import Agent, Command, Emission, Frozen, Stage
from engine.errors import BAD_USAGE, UserError
from engine.limits import MAX_FLEETS, MAX_SLOTS

FILE_NAME = "fleet-command.toml"
_LONGEST_NAME = 200
_QUOTED = 80


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


def _seconds(value: object) -> int:
    try:
        return parse_duration(str(value))
    except UserError as error:
        raise ValueError(str(error)) from error


def _text(value: str) -> str:
    if not value.strip() or "\0" in value:
        raise ValueError("must not be blank or hold a NUL")
    return value.strip()


def _command(value: object) -> object:
    words = _listed(value)
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("a command is a string for `sh -c`, or a list of strings\nPut each argument in quotes.")
    if not words or not words[0].strip() or any("\0" in word for word in words):
        raise ValueError("a command must not be empty or hold a NUL")
    return value


def _inside_the_repository(path: str) -> str:
    if path.startswith(("/", "~/")) or posixpath.normpath(path).split("/")[0] == "..":
        raise ValueError(f"{path!r} is outside the repository\nGive a path from the repository's root.")
    if "\\" in path:
        raise ValueError(f"{path} holds a backslash\nSeparate folders with /.")
    return path


Text = Annotated[str, AfterValidator(_text)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_a_switch)]
Duration = Annotated[int, BeforeValidator(_seconds)]
Runnable = Annotated[Command, BeforeValidator(_command)]
RepoPath = Annotated[Text, AfterValidator(_inside_the_repository)]
Folded = BeforeValidator(_folded)
Listed = BeforeValidator(_listed)


class Table(Frozen):
    """Keys match in any letter case, with `-` or `_`. A key that is left out is None."""

    model_config = ConfigDict(populate_by_name=False)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        written: dict[str, str] = {}
        for key in table:
            if (other := written.setdefault(key.lower().replace("-", "_"), key)) != key:
                raise ValueError(f"{other!r} and {key!r} are the same key\nKeep one of them.")
        return {folded: table[key] for folded, key in written.items()}


class BudgetTable(Table):
    slots: Annotated[Count, Field(le=MAX_SLOTS)] | None = None
    max_fleets: Count | None = None
    wall_clock_s: Duration | None = Field(None, alias="wall_clock")


class RepoTable(Table):
    base: Text | None = None
    check: Runnable | None = None
    setup: Runnable | None = None
    copied: Annotated[list[RepoPath], Listed] | None = Field(None, alias="copy")


class AgentTable(Table):
    backend: Annotated[Agent, Folded] | None = None
    model: Text | None = None
    effort: Annotated[Text, Folded] | None = None
    permissions: Text | None = None


class FleetTable(AgentTable):
    stage: Annotated[Stage, Folded] | None = None
    description: str | None = None
    command: Runnable | None = None
    skill: Text | None = None
    queue: Runnable | None = None
    fix: Runnable | None = None
    prompt: Text | None = None
    batch: Count | None = None
    publish: Annotated[Literal["local", "pr"], Folded] | None = None
    report_only: bool | None = None
    probe_timeout_s: Duration | None = Field(None, alias="probe_timeout")
    emits: Annotated[list[Annotated[Emission, Folded]], Listed] | None = None
    edits: Annotated[list[RepoPath], Listed] | None = None
    sequences: Annotated[list[Annotated[Text, Folded]], Listed] | None = None
    generates: dict[Annotated[RepoPath, AfterValidator(posixpath.normpath)], Runnable] | None = None
    leans_on_ci: bool | None = None


class ConfigFile(Table):
    notify: Runnable | None = None
    budget: BudgetTable | None = None
    repo: RepoTable | None = None
    agent: AgentTable | None = None
    fleets: dict[str, FleetTable] | None = None

    @field_validator("fleets", mode="before")
    @classmethod
    def _names_are_distinct_and_printable(cls, fleets: object) -> object:
        if not isinstance(fleets, dict) or not fleets:
            raise ValueError("names no fleet\nGive each fleet a table of its own, such as [fleets.lint].")
        if len(fleets) > MAX_FLEETS:
            raise ValueError(f"{len(fleets)} fleets are more than the limit of {MAX_FLEETS}")
        seen: dict[str, str] = {}
        for name in fleets:
            if not name.strip() or len(name) > _LONGEST_NAME or any(c < " " or "\x7f" <= c <= "\x9f" for c in name):
                raise ValueError(f"{name[:60]!r} is not a name\nUse 1 to {_LONGEST_NAME} printable characters.")
            if (other := seen.setdefault(name.strip().casefold(), name)) != name:
                raise ValueError(f"{other!r} and {name!r} differ only in letter case or spaces\nRename one of them.")
        return {name.strip(): table for name, table in fleets.items()}


def parse_config(text: str, source: str) -> ConfigFile:
    """`text`, checked key by key. Errors name `source`."""
    try:
        return validated(ConfigFile, tomllib.loads(text), source)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{source} is not valid TOML: {error}.", _quote(text, error), exit_code=BAD_USAGE) from error


def _quote(text: str, error: Exception) -> str:
    """The line at fault, escaped, as the cause is often a character that an editor does not show."""
    at = re.search(r"at line (\d+)", str(error))
    lines = text.replace("\r\n", "\n").split("\n")
    return f"That line is {lines[int(at[1]) - 1][:_QUOTED]!a}." if at else ""
