"""A tab, and a tab that is a list: it opens its row beside or below it, and in full on enter."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content

from app.screens.dialogs import Reader
from widgets import look
from widgets.prose import Preview
from widgets.table import Column, Table

T = TypeVar("T")

_PREVIEWED, _READ = 30, 1000


class Page(Container):
    """One tab."""

    def __init__(self, title: str, size: int | None = None) -> None:
        super().__init__()
        self.tab = (title, size)


class ListPage(Page, Generic[T]):
    BINDINGS = [Binding("enter", "open", "open", tooltip="Open this row in full")]

    def __init__(
        self, title: str, items: Sequence[T], columns: Sequence[Column], cells: Callable[[T], list[Content]], empty: str
    ) -> None:
        super().__init__(title, len(items))
        self.items = items
        self._new_table = partial(Table[T], columns, cells, id, empty=empty, classes="panel")
        self.table = self._new_table()
        self._words = Preview()
        self._detail = VerticalScroll(self._words, classes="panel padded detail")

    def opened(self, item: T, most: int) -> tuple[str, Content]:
        """A row's title and its detail, with at most `most` entries in any list."""
        raise NotImplementedError

    def glance(self) -> Table[T]:
        """The same rows, only to look at."""
        table = self._new_table()
        table.can_focus, table.border_title = False, self.tab[0]
        table.call_later(table.show, self.items)
        return table.add_class("glance")

    def compose(self) -> ComposeResult:
        yield self.table
        yield self._detail

    def on_mount(self) -> None:
        self.table.show(self.items)

    def on_table_highlighted(self) -> None:
        item = self.table.current
        self.set_class(item is None, "-empty")
        self.table.border_subtitle = f"{self.table.cursor + 1} of {len(self.table.items)}" if item else ""
        if item is not None:
            title, words = self.opened(item, _PREVIEWED)
            self._detail.border_title = look.line(title)
            self._words.update(words)
            self._detail.scroll_home(animate=False)
        self.refresh_bindings()

    def on_table_clicked(self) -> None:
        self.action_open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "filter" or self.table.current is not None

    def action_open(self) -> None:
        if (item := self.table.current) is not None:
            self.app.push_screen(Reader(*self.opened(item, _READ)))
