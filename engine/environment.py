"""The environment variables that we set and read, and what children inherit."""

import os
from functools import cache

EXECUTABLE = "FLEET_COMMAND"
HOME = "FLEET_COMMAND_HOME"
MEMBER = "FLEET_COMMAND_MEMBER"
"""A member's id. Set in every pane that we create."""
LANE = "FLEET_COMMAND_LANE"
"""The fleet's name. Set in lanes only."""
PROBE = "FLEET_COMMAND_PROBE"
"""Set in probes only: the path of a JSON file shaped like an assignment."""
SLOT = "FLEET_COMMAND_SLOT"
"""Set under `lane slot`, so that a nested call shares its parent's."""

# `git rev-parse --local-env-vars`, less the configuration: these would point a child at another repository.
_REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES"),
        *("IMPLICIT_WORK_TREE", "GRAFT_FILE", "NO_REPLACE_OBJECTS", "REPLACE_REF_BASE", "PREFIX", "SHALLOW_FILE"),
        *("INTERNAL_SUPER_PREFIX", "NAMESPACE"),
    )
)
_SECRET_WORDS = ("TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "KEY", "AUTH", "DSN")
_SHORTEST_SECRET = 8


def executable() -> str:
    """The absolute path of this program, which is how we start our own children."""
    return os.environ[EXECUTABLE]


def child_environment() -> dict[str, str]:
    """Ours, less the variables that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def redact(text: str) -> str:
    """`text` with the values of secret-looking variables replaced by their names. Apply it to output that we store."""
    for name, value in _secrets():
        text = text.replace(value, f"${name}")
    return text


@cache
def _secrets() -> list[tuple[str, str]]:
    """Longest first, as one may hold another. Read once: a probe's every title passes through here."""
    found = [
        (name, it) for name, it in os.environ.items() if len(it) >= _SHORTEST_SECRET and _is_secret(name.upper(), it)
    ]
    return sorted(found, key=lambda pair: -len(pair[1]))


def _is_secret(name: str, value: str) -> bool:
    named = any(part.rstrip("S").endswith(_SECRET_WORDS) for part in name.split("_"))
    login, at, _ = value.partition("://")[2].partition("@")
    is_path = value.startswith("/") and os.path.exists(value)
    return (named and not is_path and not name.startswith("GIT_CONFIG_KEY")) or bool(at and ":" in login)
