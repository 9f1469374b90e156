"""The flags of `run`. Standard library only, as the console takes them before its first frame."""

from typing import NamedTuple


class RunOptions(NamedTuple):
    fleets: list[str] | None = None
    slots: int | None = None
    max_fleets: int | None = None
    wall_clock_s: int | None = None
    dry_run: bool = False
