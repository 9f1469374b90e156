"""The footer: the keys that apply now."""

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget

from widgets import look

_GAP = "  "
LAST = Binding.Group()
"""For bindings that every screen has, which give way to its own."""


class KeyBar(Widget):
    """The shown bindings, the focused widget's first. Those that do not fit are left to help, which always does."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._keys_by_cell: list[str] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        shown: dict[str, tuple[bool, Binding]] = {}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                shown.setdefault(binding.action, (node is self.app, binding))
        pinned = [self._entry(binding) for of_app, binding in shown.values() if of_app]
        entries = []
        room = self.size.width + len(_GAP) - sum(label.cell_length for _, label in pinned)
        own = sorted((binding for of_app, binding in shown.values() if not of_app), key=lambda each: each.group is LAST)
        for key, label in map(self._entry, own):
            if label.cell_length <= room:
                entries.append((key, label))
                room -= label.cell_length
        entries += [("", Content(" " * room)), *pinned]
        self._keys_by_cell = [key for key, label in entries for _ in range(label.cell_length)]
        return Content.assemble(*(label for _, label in entries)).rstrip()

    def _entry(self, binding: Binding) -> tuple[str, Content]:
        key = self.app.get_key_display(binding)
        return binding.key, Content.assemble((key, look.KEY), " ", binding.description, _GAP)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.x < len(self._keys_by_cell) and (key := self._keys_by_cell[offset.x]):
            self.app.simulate_key(key)
