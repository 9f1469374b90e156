"""This repository's runs, each opening to its report."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from app.screens import report
from app.screens.base import SideScreen
from engine.conduct.runs import list_runs
from engine.conduct.view import RunSummary
from engine.store.database import Store
from engine.text import count
from widgets import look
from widgets.table import Column, Table

_COLUMNS = [
    Column("Run", right=True),
    Column("Started"),
    *(Column(title, right=True) for title in ("Lanes", "Verified", "Filings")),
    Column("Outcome"),
]


class PastRunsScreen(SideScreen):
    HELP = "Every run on this repository, the newest first."
    BINDINGS = [Binding("enter", "open", "report", tooltip="Open this run's report")]

    def __init__(self) -> None:
        super().__init__("Past runs")
        self._table: Table[RunSummary] = Table(_COLUMNS, _cells, lambda run: run.run, empty="Reading…", classes="panel")

    def body(self) -> ComposeResult:
        yield self._table

    def on_mount(self) -> None:
        repository = self.console.repository

        def read() -> list[RunSummary]:
            with Store() as store:
                return list_runs(store, repository)

        self.console.in_background(read, self._show)

    def _show(self, runs: list[RunSummary]) -> None:
        self._table.border_subtitle = count(len(runs), "run")
        self._table.show(runs)

    def on_table_clicked(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        if (run := self._table.current) and run.outcome:
            self.app.push_screen(PastReportScreen(run))
        elif run:
            self.notify(f"Run {run.run} has no report{'' if run.phase == 'done' else ' yet'}.")


class PastReportScreen(SideScreen):
    HELP = report.HELP

    def __init__(self, run: RunSummary) -> None:
        super().__init__(f"Run {run.run}", look.clock(run.started_at, date=True))
        self._run, self._book = run.run, report.ReportBook()

    def body(self) -> ComposeResult:
        yield self._book

    def on_mount(self) -> None:
        self._book.load(self._run)


def _cells(run: RunSummary) -> list[Content]:
    unreported = (
        look.line("– no report", look.MUTED) if run.phase == "done" else look.line(f"● {run.phase}", look.ACTIVE)
    )
    return [
        look.line(str(run.run), "bold"),
        look.line(look.clock(run.started_at, date=True), look.MUTED),
        *(Content(str(figure) if run.outcome else "") for figure in (run.lanes, run.verified, run.filings)),
        look.mark(run.outcome).label if run.outcome else unreported,
    ]
