"""Asking a remote."""

from collections.abc import Callable
from typing import TypeVar

from engine.errors import UserError

Answer = TypeVar("Answer")


def with_one_retry(ask: Callable[[], Answer]) -> Answer:
    """Raises the second attempt's UserError, after which the check counts as not made."""
    try:
        return ask()
    except UserError:
        return ask()
