"""Sizes past which input is refused."""

from engine.errors import BAD_USAGE, UserError

MIB = 1 << 20
MAX_FLEETS = 200
MAX_SLOTS = 4
SLOTS_PER_FLEET = 2
MAX_DOCUMENT = MIB
"""The configuration, a message, a prompt, a gate or a record."""
MAX_PROBE_OUTPUT = 64 * MIB


def refuse_oversize(size: int, what: str, limit: int = MAX_DOCUMENT) -> None:
    """Raise unless `size` bytes are within `limit`."""
    if size > limit:
        raise UserError(f"{what} is larger than the limit of {limit // MIB} MiB.", exit_code=BAD_USAGE)
