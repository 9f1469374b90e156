"""Report: what a run did, and the evidence. The run that just ended and past ones open the same way."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Static

from app.screens import report_pages as pages
from app.screens.base import RunScreen, console_of
from app.screens.export import export
from app.screens.pages import Page
from engine.conduct.runs import load_report
from engine.conduct.view import RunView
from engine.errors import UserError
from engine.report.history import dismissed
from engine.report.model import Report
from engine.store.database import Store
from widgets import report_text
from widgets.tab_bar import TabBar

HELP = """
A verdict comes from our own checks of git and the forge, never from what a lane says of itself.

Merge order is advice: it lists the verified work that has not landed, from this run and earlier ones.
"""


class ReportBook(Vertical):
    """A report's headline, tabs and pages, loaded off the UI's thread."""

    BINDINGS = [
        Binding("right,l", "turn(1)", "pages", key_display="←→", tooltip="Go to the next page; also 1 to 6"),
        Binding("left,h", "turn(-1)", show=False),
        *(Binding(str(page + 1), f"open_page({page})", show=False) for page in range(6)),
        Binding("e", "export", "export", tooltip="Export the report as Markdown, JSON or SARIF"),
    ]

    _report: Report

    def __init__(self) -> None:
        super().__init__()
        self._headline, self._tabs = Static("Reading the report…", id="headline"), TabBar()
        self._pages: list[Page] = []
        self._open = 0

    def compose(self) -> ComposeResult:
        yield self._headline
        yield self._tabs

    def load(self, run: int) -> None:
        console = console_of(self)
        console.in_background(
            lambda: read(run, console.repository.common_dir), lambda read: self.call_later(self._fill, *read)
        )

    async def _fill(self, report: Report, dismissed: set[str]) -> None:
        self._report = report
        self._headline.update(report_text.headline(report))
        filings, merges = pages.FilingsPage(report, dismissed), pages.MergesPage(report)
        self._pages = [
            pages.LanesPage(report, [page.glance() for page in (filings, merges) if page.items]),
            filings,
            merges,
            pages.TimelinePage(report),
            pages.ExcludedPage(report),
            pages.AssumptionsPage(report),
        ]
        await self.action_open_page(len(self._pages) - 1 if report.violations else 0)

    async def action_open_page(self, index: int) -> None:
        """A page is mounted when first opened."""
        self._open, page = index, self._pages[index]
        self._tabs.show([page.tab for page in self._pages], index)
        with self.app.batch_update():
            if not page.is_attached:
                await self.mount(page)
            for each in self._pages:
                each.display = each is page
            self.screen.set_focus(page.query(".panel").first())

    async def action_turn(self, step: int) -> None:
        await self.action_open_page((self._open + step) % len(self._pages))

    async def on_tab_bar_chosen(self, message: TabBar.Chosen) -> None:
        await self.action_open_page(message.index)

    def action_export(self) -> None:
        export(console_of(self), self._report)


def read(run: int, repo: str) -> tuple[Report, set[str]]:
    """A run's report, and the filings that have been dismissed."""
    with Store() as store:
        if not (report := load_report(store, run)):
            raise UserError(f"Run {run} has no report.")
        return report, set(dismissed(store, repo))


class ReportScreen(RunScreen):
    HELP = HELP

    def __init__(self) -> None:
        super().__init__()
        self._book = ReportBook()

    def body(self) -> ComposeResult:
        yield self._book

    def show(self, view: RunView) -> None:
        self._book.load(view.run)
