"""`publish = "pr"`: a finished branch becomes a pull request."""

from pydantic import RootModel

from engine.environment import redact
from engine.errors import UserError
from engine.hosts.git.command import Git
from engine.hosts.git.repository import Repository
from engine.hosts.github.forge import Forge, required_forge
from engine.hosts.github.model import Document
from engine.hosts.github.transfer import branch_tip, push_branch
from engine.text import count

# GitHub refuses more.
_LONGEST_TITLE = 256
_LONGEST_BODY = 65536


class _Opened(Document):
    html_url: str


def publish(root: str, branch: str, base_branch: str, title: str, body: str) -> str:
    """Push `branch` and return the URL of its open pull request, opening one against `base_branch` if need be.

    Nothing is pushed unless gh can reach the repository. After a UserError the branch is still here, unchanged.
    """
    repository = Repository.containing(root)
    forge = required_forge(repository, base_branch)
    already = _open_pull(forge, branch)
    _refuse_unpushed_base(repository.git, forge, branch, base_branch)
    push_branch(repository.git, forge, branch)
    if already:
        return already
    words = {"title": " ".join(redact(title).split())[:_LONGEST_TITLE], "body": redact(body)[:_LONGEST_BODY]}
    reply = forge.api.send("POST", f"{forge.address.path}/pulls", {"head": branch, "base": base_branch, **words})
    if not reply.ok:
        raise UserError(f"{branch} was pushed, but GitHub would not open a pull request: {reply.complaint()}")
    return reply.parse(_Opened).html_url


def _open_pull(forge: Forge, branch: str) -> str | None:
    head = f"{forge.project().full_name.partition('/')[0]}:{branch}"
    pulls = forge.api.get(f"{forge.address.path}/pulls", RootModel[list[_Opened]], state="open", head=head).root
    return pulls[0].html_url if pulls else None


def _refuse_unpushed_base(git: Git, forge: Forge, branch: str, base_branch: str) -> None:
    """Lanes start from the local base, so pushing their work would publish the operator's own commits too."""
    pushed = branch_tip(git, forge, base_branch)
    start = git.attempt("merge-base", f"refs/heads/{branch}", f"refs/heads/{base_branch}").stdout.strip()
    if start and (unpushed := int(git("rev-list", "--count", f"{pushed}..{start}"))):
        raise UserError(
            f"{branch} was not pushed: it would publish {count(unpushed, 'unpushed commit')} of {base_branch}.",
            f"Push {base_branch} first.",
        )
