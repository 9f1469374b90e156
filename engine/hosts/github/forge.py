"""The repository's home on GitHub. None means that GitHub says it does not exist; no answer is ForgeUnavailable."""

from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import AliasPath, Field

from engine.hosts.git.repository import Repository
from engine.hosts.github.addresses import Address, locate, remote_address
from engine.hosts.github.api import PAGE_SIZE, Api, ForgeUnavailable
from engine.hosts.github.model import PULL_FIELDS, Account, CiRun, Document, Issue, Project, Pull

__all__ = ["CiRun", "Forge", "ForgeUnavailable", "Issue", "Pull", "forge_of", "required_forge"]

Found = TypeVar("Found", bound=Document)

_LARGEST_NUMBER = 2**31 - 1
_PULL = f"""query Pull($owner: String!, $name: String!, $number: Int!) {{
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {PULL_FIELDS} }} }}
}}"""
_PULLS = f"""query Pulls($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(first: {PAGE_SIZE}, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      nodes {{ {PULL_FIELDS} }}
      pageInfo {{ hasNextPage endCursor }}
    }}
  }}
}}"""


class _Pulls(Document):
    pull: Pull | None = Field(None, validation_alias="pullRequest")
    page: list[Pull] = Field([], validation_alias=AliasPath("pullRequests", "nodes"))
    more: bool = Field(False, validation_alias=AliasPath("pullRequests", "pageInfo", "hasNextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath("pullRequests", "pageInfo", "endCursor"))


class _PullsReply(Document):
    repository: _Pulls | None = Field(validation_alias=AliasPath("data", "repository"))


@dataclass(frozen=True)
class Forge:
    """A ref is `12`, `#12`, `owner/name#12` or a link. A link is followed only to a host that gh is set up for."""

    remote: str
    """The git remote that leads to it."""
    address: Address
    api: Api
    _projects: dict[Address, Project] = field(default_factory=dict, compare=False, repr=False)

    def pull(self, ref: str) -> Pull | None:
        located = locate(ref, self.address, "pull")
        if not located or located[1] > _LARGEST_NUMBER:
            return None
        address, number = located
        pull = self._query(address, _PULL, number=number).pull
        if not pull or address == self.address:
            return pull
        # Compared by GitHub's own names, as a remote may keep a renamed repository's old one.
        ours = address.host == self.address.host and pull.repository == self.project().full_name
        return pull.model_copy(update={"ours": ours})

    def pulls_since(self, since: float) -> list[Pull]:
        """Every pull request updated since the Unix time `since`, latest first."""
        pulls: list[Pull] = []
        cursor = None
        while True:
            reply = self._query(self.address, _PULLS, after=cursor)
            recent = [pull for pull in reply.page if pull.updated_at >= int(since)]
            pulls += recent
            if not reply.more or len(recent) < len(reply.page):
                return pulls
            cursor = reply.cursor

    def issue(self, ref: str) -> Issue | None:
        """GitHub counts a pull request as an issue too."""
        located = locate(ref, self.address, "issues", "pull")
        return self._find(located[0], f"issues/{located[1]}", Issue) if located else None

    def ci_run(self, ref: str) -> CiRun | None:
        located = locate(ref, self.address, "actions/runs")
        return self._find(located[0], f"actions/runs/{located[1]}", CiRun) if located else None

    def viewer(self) -> str:
        """The login that gh acts as."""
        return self.api.get("user", Account).login

    def project(self) -> Project:
        return self._project(self.address)

    def _api(self, address: Address) -> Api:
        return self.api if address.host == self.api.host else Api(address.host)

    def _project(self, address: Address) -> Project:
        if address not in self._projects:
            if not (project := self._api(address).find(address.path, Project)):
                raise _unseen(address)
            self._projects[address] = project
        return self._projects[address]

    def _find(self, address: Address, path: str, model: type[Found]) -> Found | None:
        found = self._api(address).find(f"{address.path}/{path}", model)
        if not found:
            self._project(address)  # a 404 means "does not exist" only in a repository that we can see
        return found

    def _query(self, address: Address, text: str, **variables: object) -> _Pulls:
        reply = self._api(address).query(text, _PullsReply, owner=address.owner, name=address.name, **variables)
        if not reply.repository:
            raise _unseen(address)
        return reply.repository


def _unseen(address: Address) -> ForgeUnavailable:
    return ForgeUnavailable(
        f"gh's login cannot see {address.slug} on {address.host}.", "`gh auth status` shows the account in use."
    )


def forge_of(repository: Repository, base_branch: str) -> Forge | None:
    """The forge behind the base branch's remote, or None if that is not GitHub. It sends no request."""
    if not (remote := repository.remote(base_branch)):
        return None
    # `insteadOf` can turn a shorthand into GitHub's address, or GitHub's address into a mirror's.
    rewritten = repository.git("remote", "get-url", "--", remote)
    written = repository.git.attempt("config", f"remote.{remote}.url").stdout.strip()
    for url in dict.fromkeys((rewritten, written)):
        if address := remote_address(url):
            api = Api(address.host)
            if address.is_named_like_github or api.is_set_up:
                return Forge(remote, address, api)
    return None


def required_forge(repository: Repository, base_branch: str) -> Forge:
    if not (forge := forge_of(repository, base_branch)):
        raise ForgeUnavailable(
            "Pull requests need a remote on GitHub, and this repository has none.",
            "For GitHub Enterprise, run `gh auth login --hostname HOST` first.",
        )
    return forge
