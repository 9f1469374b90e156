"""The footer: the keys that apply now."""

from textual import events
from textual.content import Content
from textual.widget import Widget

from widgets import look
from widgets.keys import Offer, offers

_GAP = "  "


class KeyBar(Widget):
    """The keys that do not fit are left to help, which always does. A click presses a key."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.auto_links = False
        self._keys_by_cell: list[str] = []
        self._shown: list[Offer] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._refresh_if_changed())

    def _offered(self) -> list[Offer]:
        return [offer for offer in offers(self.screen) if offer.binding.show]

    def _refresh_if_changed(self) -> None:
        if self._offered() != self._shown:
            self.refresh()

    def render(self) -> Content:
        shown = self._shown = self._offered()
        pinned = [_entry(offer) for offer in shown if offer.node is self.app]
        entries = []
        room = self.size.width + len(_GAP) - sum(label.cell_length for _, label in pinned)
        for key, label in (_entry(offer) for offer in shown if offer.node is not self.app):
            if label.cell_length <= room:
                entries.append((key, label))
                room -= label.cell_length
        entries += [("", Content(" " * room)), *pinned]
        self._keys_by_cell = [key for key, label in entries for _ in range(label.cell_length)]
        return Content.assemble(*(label for _, label in entries)).rstrip()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x < len(self._keys_by_cell) and (key := self._keys_by_cell[offset.x]):
            self.app.simulate_key(key)


def _entry(offer: Offer) -> tuple[str, Content]:
    return offer.binding.key, Content.assemble((offer.keys[0], look.KEY), " ", offer.binding.description, _GAP)
