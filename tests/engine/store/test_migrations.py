"""What a release stored opens, whole, in every later one."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from engine.conduct.ledger import Ledger
from engine.conduct.runs import load_view
from engine.report import history
from engine.store import migrations
from engine.store.database import Store
from engine.store.home import state_home
from engine.verify.baseline import Baseline
from engine.verify.model import LaneResult
from tests.support.program import fleet_command
from tests.support.runs import Driver, verdicts

STORED = Path(__file__).parents[2] / "fixtures" / "state-v1.sql"


@pytest.fixture
def database(repo):
    """The version 1 database, in the state folder: one run that has ended, and one whose conductor died at a gate."""
    path = Path(state_home(), "state.db")
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as db:
        db.executescript(STORED.read_text().replace("/REPO", str(repo)))
    return path


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump()), db.execute("PRAGMA user_version").fetchone()[0]


def test_a_new_state_folder_is_private(store):
    assert stat.S_IMODE(Path(store.home).stat().st_mode) == 0o700


def test_the_stored_database_has_todays_schema_once_opened(database, tmp_path):
    query = "SELECT name, sql FROM sqlite_master ORDER BY name"
    with Store() as opened, Store(str(tmp_path / "fresh")) as fresh:
        assert opened.db.execute(query).fetchall() == fresh.db.execute(query).fetchall()


def test_the_stored_runs_open_whole(database, repo):
    fleet = Driver(repo)
    assert [(run["run"], run["phase"], run["outcome"]) for run in fleet.json("runs")] == [
        (2, "dispatch", None),
        (1, "done", "partial"),
    ]
    assert verdicts(fleet.json("report", 1)) == {"fixes": "verified", "liar": "rejected", "asks": "parked"}
    assert "An unchecked return value" in fleet("report", 1, "--markdown").stdout
    assert [(gate["text"], gate["options"]) for gate in fleet.json("gate", "list")] == [("Go on?", ["go"])]
    with Store() as store:
        assert [load_view(store, run).plan.budget.slots for run in (1, 2)] == [3, 3]
        ledger = Ledger(store, 1)
        assert ledger.by_fleet("result", LaneResult)["fixes"].mergeable[0].paths == ["fixes-a.txt"]
        assert ledger.need("baseline", Baseline).base_branch == "main"
        assert history.filed(store, ledger.repo, "fixes") == history.dismissed(store, ledger.repo) != []


def test_the_stored_live_run_can_still_be_steered(database, repo):
    fleet = Driver(repo)
    (gate,) = fleet.json("gate", "list")
    fleet.approve(gate)
    assert "not open" in fleet("gate", "park", gate["id"], code=1).stderr


def test_a_step_applies_whole_or_not_at_all(database, tmp_path):
    schema, later = shutil.copytree(migrations.SCHEMA, tmp_path / "schema"), migrations.VERSION + 1
    (schema / str(later)).mkdir()
    Store().close()
    before = rows(database)
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        (schema / str(later) / "a.sql").write_text("ALTER TABLE runs ADD COLUMN label TEXT DEFAULT 'old';")
        (schema / str(later) / "b.sql").write_text("DELETE FROM no_such_table;")
        with pytest.raises(sqlite3.OperationalError):
            migrations.migrate(db, str(database), str(schema), later)
        assert rows(database) == before
        (schema / str(later) / "b.sql").unlink()
        migrations.migrate(db, str(database), str(schema), later)
        assert db.execute("SELECT DISTINCT label FROM runs").fetchall() == [("old",)]
    assert rows(database)[1] == later


def test_a_newer_database_is_refused_untouched(database, repo):
    with closing(sqlite3.connect(database)) as db:
        db.execute(f"PRAGMA user_version = {migrations.VERSION + 1}")
    before = database.read_bytes()
    assert "written by a newer Fleet Command" in fleet_command("runs", cwd=repo, code=1).stderr
    assert database.read_bytes() == before
