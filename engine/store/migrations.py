"""The schema's versions. `schema/N/*.sql` takes a database from version N-1 to N, and never changes once released."""

import os
import sqlite3

from engine.errors import UserError
from engine.store.locks import Lock

VERSION = 1
SCHEMA = os.path.join(os.path.dirname(__file__), "schema")


def migrate(db: sqlite3.Connection, path: str, schema: str = SCHEMA, version: int = VERSION) -> None:
    """Bring the database at `path` to `version`, one transaction a step. A newer one is refused untouched."""
    if _version(db) == version:
        return
    with Lock(f"{path}.lock"):
        found = _version(db)
        if found > version:
            raise UserError(
                f"{path} was written by a newer Fleet Command (schema version {found}; this one reads {version}).",
                "Upgrade Fleet Command, or set FLEET_COMMAND_HOME to another folder.",
            )
        db.execute("PRAGMA journal_mode = WAL")
        for step in range(found + 1, version + 1):
            with db:
                db.executescript(f"BEGIN IMMEDIATE; {_script(schema, step)} PRAGMA user_version = {step};")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _script(schema: str, step: int) -> str:
    folder = os.path.join(schema, str(step))
    parts = []
    for name in sorted(os.listdir(folder)):
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            parts.append(file.read())
    return "\n".join(parts)
