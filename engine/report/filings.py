"""The report's filings: one row a defect, new or seen before, less the dismissed."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from engine.hosts.git.command import Git
from engine.report import history
from engine.report.dedup import Sighting, same_defects
from engine.report.fingerprints import fingerprints
from engine.report.model import FilingRow, LaneFacts, Raised, RunFacts
from engine.store.database import Store


class Filings(NamedTuple):
    rows: list[FilingRow]
    """By path and line."""
    dismissed: int
    """Rows left out."""


def report_filings(store: Store, facts: RunFacts, lanes: Sequence[LaneFacts]) -> Filings:
    """Deduplicate what `lanes` raised, and remember it. The earliest lane's text stands for a row."""
    texts = [Raised(fleet=lane.result.fleet, filing=filing) for lane in lanes for filing in lane.filings]
    sightings = [sighting for lane in lanes for sighting in _sightings(lane, facts.root)]
    ids = fingerprints(Git(facts.root), facts.base, sightings)
    groups = same_defects(sightings)
    seen, dismissed = history.seen_before(store, facts.repo, facts.run), set(history.dismissed(store, facts.repo))
    reported = (
        history.ReportedText(ids[group[0]], ids[index], sightings[index].fleet, sightings[index].title)
        for group in groups
        for index in group
    )
    history.remember_filings(store, facts.repo, facts.run, reported)
    rows = [
        _row(ids[group[0]], [sightings[i] for i in group], [texts[i] for i in group], seen.isdisjoint(marks))
        for group in groups
        if dismissed.isdisjoint(marks := [ids[index] for index in group])
    ]
    return Filings(sorted(rows, key=lambda row: (row.path or "", row.line or 0)), len(groups) - len(rows))


def _sightings(lane: LaneFacts, root: str) -> list[Sighting]:
    folders = [f"{folder}/" for folder in (lane.worktree, root) if folder]
    paths = {path: _from_the_root(path, folders) for path in {filing.path for filing in lane.filings}}
    return [
        Sighting(lane.result.fleet, filing.title, paths[filing.path], filing.line or None, filing.rule)
        for filing in lane.filings
    ]


def _from_the_root(path: str | None, folders: Sequence[str]) -> str | None:
    """Each lane has a worktree of its own, so their absolute paths differ for one file."""
    if not path:
        return None
    plain = posixpath.normpath(path.removeprefix("file://"))
    return next((plain.removeprefix(folder) for folder in folders if plain.startswith(folder)), plain)


def _row(filing_id: str, sightings: Sequence[Sighting], texts: list[Raised], new: bool) -> FilingRow:
    first = sightings[0]
    return FilingRow(
        id=filing_id,
        title=first.title,
        path=first.path,
        line=next((sighting.line for sighting in sightings if sighting.line), None),
        rule=first.rule,
        raised_by=list(dict.fromkeys(sighting.fleet for sighting in sightings)),
        texts=texts,
        new=new,
    )
