"""Reading remotes, links and `#12`: which repository on which host, and which thing in it."""

import re
from dataclasses import dataclass

from engine.hosts.github.api import PUBLIC_HOST, ForgeUnavailable
from engine.hosts.process import run_captured

_HOST = r"(?P<host>[a-z0-9][\w.-]*)"
_SLUG = r"(?P<owner>\w[\w-]*)/(?P<name>(?!\.\.?(?:[/#]|$))[\w.-]+?)"
_FLAGS = re.ASCII | re.IGNORECASE
_URL_REMOTE = re.compile(rf"(?P<scheme>[a-z+]+)://(?:[^/]*@)?{_HOST}(?::\d+)?/{_SLUG}(?:\.git)?/?", _FLAGS)
_SCP_REMOTE = re.compile(rf"(?P<scheme>)(?:[^/@]*@)?{_HOST}:/?{_SLUG}(?:\.git)?/?", _FLAGS)
_LINK = re.compile(
    rf"https?://{_HOST}/{_SLUG}/(?P<kind>pull|issues|actions/runs)/(?P<number>\d{{1,18}})(?:[/?#].*)?", _FLAGS
)
_SHORT = re.compile(rf"(?:(?:{_SLUG})?#|(?:pr|issue|run) ?#?)?(?P<number>\d{{1,18}})", _FLAGS)
_PUBLIC_ALIASES = (f"www.{PUBLIC_HOST}", f"ssh.{PUBLIC_HOST}")


@dataclass(frozen=True)
class Address:
    """A repository on a host."""

    host: str
    owner: str
    name: str

    @property
    def slug(self) -> str:
        return f"{self.owner}/{self.name}"

    @property
    def path(self) -> str:
        """Its place in the REST API."""
        return f"repos/{self.slug}"

    @property
    def is_named_like_github(self) -> bool:
        return self.host.startswith("github.") or self.host.endswith(".ghe.com")


def remote_address(url: str) -> Address | None:
    """The repository that an https or ssh remote names. None for a local path or a deeper one."""
    found = _URL_REMOTE.fullmatch(url) or _SCP_REMOTE.fullmatch(url)
    if not found:
        return None
    host = _canonical(found["host"])
    if host != PUBLIC_HOST and (not found["scheme"] or "ssh" in found["scheme"]):
        host = _canonical(_ssh_hostname(found["host"]))
    return Address(host, found["owner"], found["name"])


def locate(ref: str, home: Address, *kinds: str) -> tuple[Address, int] | None:
    """The repository and number of `12`, `#12`, `owner/name#12` or a link of one of `kinds`.

    None if `ref` cannot name such a thing. A link that we cannot read may still be sound, so it raises.
    """
    ref = ref.strip()
    if found := _SHORT.fullmatch(ref):
        return Address(home.host, found["owner"], found["name"]) if found["owner"] else home, int(found["number"])
    if found := _LINK.fullmatch(ref):
        address = Address(_canonical(found["host"]), found["owner"], found["name"])
        return (address, int(found["number"])) if found["kind"].lower() in kinds else None
    if "://" in ref:
        raise ForgeUnavailable("The link is not to a pull request, an issue or an Actions run on GitHub.")
    return None


def _canonical(host: str) -> str:
    return PUBLIC_HOST if host.lower() in _PUBLIC_ALIASES else host.lower()


def _ssh_hostname(alias: str) -> str:
    """People with two accounts reach GitHub through an alias in their ssh configuration. `-G` only prints it."""
    found = re.search(r"^hostname (\S+)$", run_captured(["ssh", "-G", alias], "/", timeout=10).stdout, re.MULTILINE)
    return found[1] if found else alias
