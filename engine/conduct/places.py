"""Where a run keeps things, and what its branches are called."""

import hashlib
import os
import re
from dataclasses import dataclass

PROBES = "probes"
PROBING = "probing.lock"
"""Held in the folder of probes that belong to no run, which tells them from those of a killed command."""
_LONGEST_SLUG = 40


@dataclass(frozen=True)
class LanePlaces:
    folder: str
    branch_prefix: str
    """It has no slash, so no branch `a` can block it as it would `a/b`."""

    @property
    def worktree(self) -> str:
        return os.path.join(self.folder, "worktree")

    @property
    def workspace(self) -> str:
        return os.path.join(self.folder, "workspace")

    @property
    def log(self) -> str:
        return os.path.join(self.folder, "output.log")

    @property
    def branch(self) -> str:
        return f"{self.branch_prefix}work"


@dataclass(frozen=True)
class Places:
    home: str
    run: int | None
    """None for probes that belong to no run."""
    token: str

    @property
    def folder(self) -> str:
        return os.path.join(self.home, "runs", f"{self.run or 'plan'}-{self.token}")

    @property
    def probes(self) -> str:
        """Holds throwaway worktrees only."""
        return self.file(PROBES)

    def file(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def lane(self, fleet: str) -> LanePlaces:
        slug = re.sub(r"[^a-z0-9]+", "-", fleet.lower())[:_LONGEST_SLUG].strip("-") or "lane"
        mark = hashlib.sha256(f"{self.token}{fleet}".encode()).hexdigest()
        name = slug if slug == fleet else f"{slug}.{mark[:12]}"
        return LanePlaces(os.path.join(self.folder, "lanes", name), f"fleet-{name}-{self.run or 0}.{mark[:4]}-")


def new_token() -> str:
    return os.urandom(4).hex()
