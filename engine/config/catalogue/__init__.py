"""The fleets that can be named without being defined. Each shelf is a TOML file in the user's own format."""

from enum import StrEnum
from functools import cache
from importlib.resources import files

from engine.config.file import FleetTable, parse_config


class Shelf(StrEnum):
    STARTERS = "starters"
    PROMPTS = "prompts"
    HARNESS = "harness"


@cache
def shelf(name: Shelf) -> dict[str, FleetTable]:
    """Its fleets, in roster order."""
    path = files(__name__) / f"{name}.toml"
    return parse_config(path.read_text(encoding="utf-8"), str(path)).fleets or {}


def catalogue() -> dict[str, FleetTable]:
    return {name: table for each in Shelf for name, table in shelf(each).items()}
