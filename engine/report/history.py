"""What earlier runs left behind: verified refs, reported filings and dismissals. `repo` is the common git folder."""

from collections.abc import Iterable
from typing import NamedTuple

from engine.errors import UserError
from engine.lane.documents import Mergeable
from engine.store.database import Store
from engine.verify.model import LaneResult, Verdict


class Remembered(NamedTuple):
    ref: Mergeable
    wave: int
    position: int


class ReportedText(NamedTuple):
    filing: str
    """The id of its row."""
    fingerprint: str
    fleet: str
    title: str


def remember_lane(store: Store, repo: str, run: int, wave: int, result: LaneResult, base_branch: str) -> None:
    """Keep a verified lane's refs for the merge order. A later call for the same lane replaces this one."""
    refs = result.mergeable if result.verdict is Verdict.VERIFIED else []
    lane = {"fleet": result.fleet, "run": run, "degraded": result.degraded}
    rows = [
        (repo, run, result.fleet, position, base_branch, wave, ref.model_copy(update=lane).model_dump_json())
        for position, ref in enumerate(refs)
    ]
    with store.transaction() as db:
        db.execute("DELETE FROM verified_refs WHERE repo = ? AND run = ? AND fleet = ?", (repo, run, result.fleet))
        db.executemany("INSERT INTO verified_refs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def remembered_refs(store: Store, repo: str, base_branch: str) -> list[Remembered]:
    """Oldest first."""
    query = "SELECT body, wave, position FROM verified_refs WHERE repo = ? AND base_branch = ? ORDER BY run, position"
    rows = store.db.execute(query, (repo, base_branch))
    return [Remembered(Mergeable.model_validate_json(body), wave, position) for body, wave, position in rows]


def closed_pulls(store: Store, repo: str) -> set[tuple[int, str]]:
    return set(store.db.execute("SELECT run, pull FROM closed_pulls WHERE repo = ?", (repo,)))


def remember_closed(store: Store, repo: str, ref: Mergeable) -> None:
    with store.transaction() as db:
        db.execute("INSERT OR IGNORE INTO closed_pulls VALUES (?, ?, ?)", (repo, ref.run, ref.pr))


def remember_filings(store: Store, repo: str, run: int, texts: Iterable[ReportedText]) -> None:
    rows = sorted((repo, text.filing, text.fingerprint, text.fleet, run, text.title) for text in texts)
    with store.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO reported_filings VALUES (?, ?, ?, ?, ?, ?)", rows)


def seen_before(store: Store, repo: str, run: int) -> set[str]:
    """The fingerprints that runs before `run` reported."""
    query = "SELECT fingerprint FROM reported_filings WHERE repo = ? AND first_run < ?"
    return {fingerprint for (fingerprint,) in store.db.execute(query, (repo, run))}


def filed(store: Store, repo: str, fleet: str) -> list[str]:
    """The fingerprints of what `fleet` raised in the runs that have ended."""
    query = "SELECT DISTINCT fingerprint FROM reported_filings WHERE repo = ? AND fleet = ?"
    return [fingerprint for (fingerprint,) in store.db.execute(query, (repo, fleet))]


def dismiss(store: Store, repo: str, filing_id: str, *, undo: bool = False) -> str:
    """Keep a reported filing out of later runs, or let it back in. Returns its title."""
    query = "SELECT title FROM reported_filings WHERE repo = ? AND filing = ? ORDER BY fingerprint != filing"
    key = (repo, filing_id.strip().lower().encode(errors="replace").decode())
    with store.transaction() as db:
        if not (found := db.execute(query, key).fetchone()):
            raise UserError(f"No report here has a filing {filing_id!r}.", "`fleet-command report` shows the ids.")
        if undo:
            db.execute("DELETE FROM dismissals WHERE repo = ? AND filing = ?", key)
        else:
            db.execute("INSERT OR IGNORE INTO dismissals VALUES (?, ?)", key)
    return str(found[0])


def dismissed(store: Store, repo: str) -> list[str]:
    """The fingerprint of every text in the dismissed filings. A filing's id is among its fingerprints."""
    query = "SELECT DISTINCT fingerprint FROM dismissals JOIN reported_filings USING (repo, filing) WHERE repo = ?"
    return [fingerprint for (fingerprint,) in store.db.execute(query, (repo,))]


def dismissals(store: Store, repo: str) -> dict[str, str]:
    """Each dismissed filing's id, with its title."""
    query = """SELECT filing, title FROM dismissals JOIN reported_filings USING (repo, filing)
               WHERE repo = ? AND fingerprint = filing"""
    return dict(store.db.execute(query, (repo,)))
