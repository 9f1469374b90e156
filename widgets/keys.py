"""The keys that apply on a screen, for the footer, help and the command palette."""

from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen


class Offer(NamedTuple):
    """An action, and its keys as they are shown."""

    node: DOMNode
    binding: Binding
    keys: list[str]


def offers(screen: Screen[object]) -> list[Offer]:
    """Those in the footer or with a tooltip: the focused widget's first, and a class's own before inherited ones."""
    by_node: dict[DOMNode, dict[str, Offer]] = {}
    for node, binding, enabled, tooltip in screen.active_bindings.values():
        if enabled and (binding.show or tooltip):
            offer = by_node.setdefault(node, {}).setdefault(binding.action, Offer(node, binding, []))
            if (key := screen.app.get_key_display(binding)) not in offer.keys:
                offer.keys.append(key)
    return [offer for found in by_node.values() for offer in sorted(found.values(), key=_generality)]


def _generality(offer: Offer) -> int:
    """How far up its node's classes a binding comes from."""
    declaring = (
        depth
        for depth, cls in enumerate(type(offer.node).__mro__)
        if any(getattr(each, "action", None) == offer.binding.action for each in vars(cls).get("BINDINGS", ()))
    )
    return next(declaring, 0)
