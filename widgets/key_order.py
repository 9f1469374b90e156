"""Keys that take effect in the order typed, however fast they come."""

from collections.abc import Iterable
from dataclasses import replace

from textual.binding import Binding, BindingType


def in_order(bindings: Iterable[BindingType]) -> list[BindingType]:
    """The bindings, each acted on before the next key is routed.

    Textual routes a key to the focused widget at once, and acts on an ordinary binding only after the key has bubbled
    up. In a burst, the text that follows a key that moves the focus would go to the old widget and be read as commands.
    """
    return [replace(binding, priority=True) for binding in Binding.make_bindings(bindings)]
