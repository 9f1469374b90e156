"""A report's six pages."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widget import Widget

from app.screens.base import console_of
from app.screens.dialogs import Ask
from app.screens.diff import DiffScreen, PatchScreen
from app.screens.pages import ListPage, Page
from engine.hosts.git.diffs import diff_since_fork
from engine.lane.documents import Mergeable
from engine.plan.model import Exclusion
from engine.report import history
from engine.report.model import FilingRow, LaneRow, Report
from engine.store.database import Store
from widgets import look, report_text
from widgets.diff_view import DiffView, parse_diff
from widgets.prose import Prose
from widgets.timeline import LEGEND, Timeline


class LanesPage(ListPage[LaneRow]):
    BINDINGS = [Binding("d", "diff", "diff", tooltip="Show what this lane's branches change")]

    def __init__(self, report: Report, glances: Sequence[Widget]) -> None:
        """A large terminal also shows the timeline and the `glances` at other pages."""
        self._glances = glances
        empty = "No lane ran. Excluded says why, fleet by fleet."
        super().__init__("Lanes", report.lanes, report_text.LANE_COLUMNS, report_text.lane_cells, empty)
        self._report = report

    def compose(self) -> ComposeResult:
        yield Container(self.table, timeline_panel(self._report), *self._glances, classes="lanes")
        yield self._detail

    def opened(self, item: LaneRow, most: int) -> tuple[str, Content]:
        return item.fleet, report_text.lane_detail(item, most)

    def _branches(self) -> dict[str, str]:
        lane = self.table.current
        return {each.ref: each.commit for each in lane.emissions if each.commit} if lane else {}

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self._branches()) if action == "diff" else super().check_action(action, parameters)

    def action_diff(self) -> None:
        branches, diff = self._branches(), partial(diff_since_fork, self._report.root, self._report.base)

        def load() -> str:
            return "\n\n".join(f"On {ref}\n{diff(commit)}" for ref, commit in branches.items())

        self.app.push_screen(PatchScreen(self.items[self.table.cursor].fleet, load))


class FilingsPage(ListPage[FilingRow]):
    BINDINGS = [
        Binding("slash", "filter", "filter", tooltip="Show only the filings that hold a text"),
        Binding("x", "dismiss", "dismiss", tooltip="Keep this filing out of later runs, or let it back in"),
    ]

    def __init__(self, report: Report, dismissed: set[str]) -> None:
        super().__init__("Filings", report.filings, report_text.FILING_COLUMNS, self._cells, "No filings.")
        self._dismissed = dismissed

    def _cells(self, filing: FilingRow) -> list[Content]:
        return report_text.filing_cells(filing, dismissed=filing.id in self._dismissed)

    def opened(self, item: FilingRow, most: int) -> tuple[str, Content]:
        return item.title, report_text.filing_detail(item, most)

    def action_filter(self) -> None:
        self.app.push_screen(
            Ask("Part of a title, path, rule or fleet. Nothing shows all.", title="Filter"), self._filter
        )

    def _filter(self, typed: str | None) -> None:
        if typed is not None:
            wanted = typed.strip().casefold()
            self.table.border_title = look.line(f"Holding “{typed.strip()}”" if wanted else "")
            self.table.show([each for each in self.items if wanted in _searched(each)])

    def action_dismiss(self) -> None:
        console, filing = console_of(self), self.table.items[self.table.cursor]
        undo = filing.id in self._dismissed

        def record() -> None:
            with Store() as store:
                history.dismiss(store, console.repository.common_dir, filing.id, undo=undo)

        def recorded(_: None) -> None:
            (self._dismissed.discard if undo else self._dismissed.add)(filing.id)
            self.table.show(self.table.items)
            self.notify("Later runs will report it again." if undo else "Later runs will not report it. x undoes this.")

        console.in_background(record, recorded)


class MergesPage(ListPage[Mergeable]):
    BINDINGS = [Binding("d", "diff", "diff", tooltip="Show what this ref changes")]

    def __init__(self, report: Report) -> None:
        empty = "Nothing waits to land."
        super().__init__("Merge order", report.merge_order, report_text.MERGE_COLUMNS, self._cells, empty)
        self._report = report
        self._numbers = {id(merge): number for number, merge in enumerate(report.merge_order, 1)}
        self._diff = DiffView()

    def compose(self) -> ComposeResult:
        yield Container(self.table, self._diff, classes="merges")
        yield self._detail

    def on_resize(self) -> None:
        self.call_after_refresh(self._preview_diff)

    def on_table_highlighted(self) -> None:
        self._preview_diff()

    def _preview_diff(self) -> None:
        """Only a large terminal has room for it."""
        if (merge := self.table.current) and self._diff.display:
            console_of(self).in_background(
                lambda: parse_diff(diff_since_fork(self._report.root, self._report.base, merge.commit or merge.ref)),
                lambda diff: self._diff.show(diff) if merge is self.table.current else None,
                lambda error: self._diff.show(parse_diff(str(error))),
            )

    def _cells(self, merge: Mergeable) -> list[Content]:
        return report_text.merge_cells(self._numbers[id(merge)], merge)

    def opened(self, item: Mergeable, most: int) -> tuple[str, Content]:
        return item.ref, report_text.merge_detail(item, most)

    def action_diff(self) -> None:
        merge = self.items[self.table.cursor]
        self.app.push_screen(DiffScreen(self._report.root, self._report.base, merge.commit or merge.ref, merge.ref))


class ExcludedPage(ListPage[Exclusion]):
    def __init__(self, report: Report) -> None:
        columns, cells = report_text.EXCLUSION_COLUMNS, report_text.exclusion_cells
        super().__init__("Excluded", report.excluded, columns, cells, "Every fleet ran.")

    def opened(self, item: Exclusion, most: int) -> tuple[str, Content]:
        return item.fleet, look.text(item.detail)


class TimelinePage(Page):
    def __init__(self, report: Report) -> None:
        super().__init__("Timeline")
        self.compose_add_child(timeline_panel(report))


class AssumptionsPage(Page):
    def __init__(self, report: Report) -> None:
        super().__init__("Violations" if report.violations else "Assumptions", len(report.violations) or None)
        self.compose_add_child(VerticalScroll(Prose(report_text.notes(report)), classes="panel padded"))


def timeline_panel(report: Report) -> VerticalScroll:
    panel = VerticalScroll(Timeline(report), classes="panel padded timeline")
    panel.border_title = "Lanes and slots over time"
    panel.border_subtitle = LEGEND
    return panel


def _searched(filing: FilingRow) -> str:
    return f"{filing.title}\n{filing.path or ''}\n{filing.rule or ''}\n{' '.join(filing.raised_by)}".casefold()
