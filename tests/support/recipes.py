"""Recipes without a run around them."""

from engine.config.model import Fleet, RepoSettings
from engine.lane.documents import Assignment
from tests.support.repos import git

FIND_BAD = (
    r"""git grep -n bad -- '*.txt' | sed -E 's/^([^:]*):([0-9]*):.*/{"title":"Bad word","path":"\1","line":\2}/'"""
)
"""A queue: each line of a .txt file that holds `bad`."""


def edit(script):
    """A fix: `sed SCRIPT` on each file that it is given."""
    return f"""for f in "$@"; do text=$(sed '{script}' "$f") && printf '%s\\n' "$text" >"$f"; done"""


MEND = edit("s/bad/good/")


def assignment_for(repo, settings=None, config=None, **fields):
    fleet = Fleet(**{"name": "words", "queue": FIND_BAD, **(config or {})})
    defaults = {
        "run": 2,
        "fleet": fleet.name,
        "base": git(repo, "rev-parse", "main"),
        "base_branch": "main",
        "concurrency": 1,
        "root": str(repo),
        "workspace": str(repo.parent / "workspace"),
        "branch_prefix": "fleet/2/words/",
    }
    return Assignment(config=fleet, repo=RepoSettings(**settings or {}), **defaults | fields)
