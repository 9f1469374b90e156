"""What came of looking up one reference."""

from dataclasses import dataclass
from enum import Enum, auto

from engine.verify.model import Artifact
from engine.verify.shapes import Kind

Reference = tuple[Kind, str]


class Standing(Enum):
    OWN = auto()
    """It is the lane's work."""
    FOREIGN = auto()
    """It exists, and is the base's, older than the lane, or someone else's."""
    MISSING = auto()
    UNCHECKED = auto()


@dataclass(frozen=True)
class Citation:
    standing: Standing
    why: str = ""
    """Completes a sentence that starts with the reference."""
    artifact: Artifact | None = None
    branch: str | None = None
    """For a pull request: its head."""


Citations = dict[Reference, Citation]
