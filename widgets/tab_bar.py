"""One line of numbered tabs."""

from collections.abc import Sequence

from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from widgets import look


class TabBar(Widget):
    """Each tab has a title and, if it is a list, a count."""

    ALLOW_SELECT = False

    class Chosen(Message):
        def __init__(self, index: int) -> None:
            super().__init__()
            self.index = index

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._tabs: Sequence[tuple[str, int | None]] = ()
        self._active = 0

    def show(self, tabs: Sequence[tuple[str, int | None]], active: int) -> None:
        self._tabs, self._active = tabs, active
        self.refresh()

    def render(self) -> Content:
        roomy = self._line(" ")
        return roomy if roomy.cell_length <= self.size.width else self._line("")

    def _line(self, gap: str) -> Content:
        tabs = []
        for index, (title, size) in enumerate(self._tabs):
            label = Content.assemble(title, (f" {size}" if size is not None else "", look.MUTED))
            if index == self._active:
                tab = Content.styled(f"▸{label.plain} ", "bold $background on $primary")
            else:
                tab = label.pad(1, 1).stylize_before("on $panel" if gap else "")
            tabs.append(tab.stylize(Style.from_meta({"@click": f"choose({index})"})))
        return Content(gap).join(tabs)

    def action_choose(self, index: int) -> None:
        self.post_message(self.Chosen(index))
