"""Reading a repository's configuration."""

import os

from engine.config.file import FILE_NAME, AgentTable, parse_config
from engine.config.model import Config
from engine.config.roster import resolve_roster
from engine.errors import UserError
from engine.files import read_document


def load_config(root: str | os.PathLike[str]) -> Config:
    """The configuration at `root`, or the defaults if it has none. Raises UserError naming the file and the key."""
    path = os.path.join(root, FILE_NAME)
    written = parse_config(read_document(path, "The configuration") if os.path.lexists(path) else "", path)
    try:
        roster = resolve_roster(written.fleets, written.agent or AgentTable(), os.fspath(root))
    except UserError as error:
        raise UserError(f"{path}: {error.cause}", error.remedy, exit_code=error.exit_code) from error
    settings = written.model_dump(include={"notify", "budget", "repo"}, exclude_none=True, by_alias=False)
    return Config.model_validate({**settings, "fleets": roster})
