"""A diff, with its files beside it."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content

from app.screens.base import SideScreen
from engine.errors import UserError
from engine.hosts.git.diffs import diff_since_fork
from engine.text import count
from widgets import look
from widgets.diff_view import ChangedFile, Diff, DiffView, parse_diff
from widgets.table import Column, Table


class PatchScreen(SideScreen):
    """`load` gives a unified diff. It is called off the UI's thread, and may raise UserError."""

    HELP = "What this work changes, against the commit that it started from."
    AUTO_FOCUS = "DiffView"
    BINDINGS = [
        Binding("n", "file(1)", "next file", tooltip="Go to the next file"),
        Binding("p", "file(-1)", "previous file", tooltip="Go to the previous file"),
    ]

    def __init__(self, title: str, load: Callable[[], str]) -> None:
        super().__init__("Diff", title)
        self._load = load
        self._diff = DiffView()
        self._files: Table[ChangedFile] = Table(
            [Column("", right=True), Column("", 200)], _cells, lambda file: file.at, classes="panel"
        )

    def body(self) -> ComposeResult:
        self._files.border_title = "Files"
        yield Horizontal(self._files, self._diff)

    def on_mount(self) -> None:
        self.console.in_background(lambda: parse_diff(self._load()), self._show, self._show_error)

    def _show(self, diff: Diff) -> None:
        added, removed = sum(file.added for file in diff.files), sum(file.removed for file in diff.files)
        self._diff.border_subtitle = look.dotted(count(len(diff.files), "file"), _tally(added, removed))
        self._diff.show(diff)
        self._files.show(diff.files)

    def _show_error(self, error: UserError) -> None:
        self._diff.show(parse_diff(str(error)))

    def action_file(self, step: int) -> None:
        self._files.action_move(step)

    def on_table_highlighted(self) -> None:
        if file := self._files.current:
            self._diff.scroll_to(y=file.at if self._files.cursor else 0, animate=False)


class DiffScreen(PatchScreen):
    """What `ref` changes since it left `base`. `title` names a `ref` that is a commit's id."""

    def __init__(self, root: str, base: str, ref: str, title: str = "") -> None:
        super().__init__(title or ref, partial(diff_since_fork, root, base, ref))


def _cells(file: ChangedFile) -> list[Content]:
    return [_tally(file.added, file.removed), look.line(file.path)]


def _tally(added: int, removed: int) -> Content:
    return Content.assemble((f"+{added}", look.GOOD), " ", (f"−{removed}", look.BAD))
