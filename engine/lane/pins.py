"""Pinning the lander's items: a tick authorizes one commit, not whatever a ref later becomes."""

import json

from engine.errors import BAD_USAGE, UserError
from engine.hosts.git.reflogs import branch_tips
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import forge_of
from engine.lane.identity import Lane
from engine.store.database import Store


def pin(store: Store, lane: Lane, items: list[str]) -> dict[str, str]:
    """The commit that each ref or PR has now. An item that is neither is refused."""
    query = "SELECT body FROM documents WHERE run = ? AND kind = 'setup'"
    setup = json.loads(store.db.execute(query, (lane.run,)).fetchone()[0])
    repository = Repository.containing(setup["root"])
    branches = branch_tips(repository.git, repository.remote(setup["base_branch"]))
    return {item: branches.get(item) or _commit(repository, setup["base_branch"], item) for item in items}


def _commit(repository: Repository, base_branch: str, item: str) -> str:
    names_a_pull = item.removeprefix("#").isdigit() or "://" in item
    forge = forge_of(repository, base_branch) if names_a_pull else None
    if forge and (pull := forge.pull(item)):
        return pull.head_commit
    if commit := repository.git.commit_of(item):
        return commit
    raise UserError(f"A land fleet's items are refs or PRs, and {item!r} is neither.", exit_code=BAD_USAGE)
