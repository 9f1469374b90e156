import os
import shutil

import pytest

from engine.hosts.git.repository import Repository
from engine.hosts.github.addresses import Address, locate, remote_address
from engine.hosts.github.forge import ForgeUnavailable, forge_of
from tests.support.repos import git, write

HOME = Address("github.com", "acme", "widgets")


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/acme/widgets",
        "https://GitHub.com/acme/widgets.git/",
        "https://user:p@ss@www.github.com/acme/widgets.git",
        "git@github.com:acme/widgets.git",
        "github.com:/acme/widgets",
        "ssh://git@ssh.github.com:443/acme/widgets.git",
        "git+ssh://git@github.com/acme/widgets",
    ],
)
def test_every_way_to_write_a_remote(url):
    assert remote_address(url) == HOME


@pytest.mark.parametrize(
    "url", ["/srv/acme/widgets.git", "../acme/widgets", "file:///acme/widgets", "https://host.test/a/b/c.git", "-x:a/b"]
)
def test_what_is_not_a_hosted_repository(url):
    assert remote_address(url) is None


def test_a_host_is_not_taken_from_the_login_part():
    assert remote_address("https://github.com@other.test/acme/widgets").host == "other.test"


@pytest.mark.parametrize(
    ("ref", "located"),
    [
        (" #12 ", (HOME, 12)),
        ("PR #12", (HOME, 12)),
        ("acme/gadgets.js#3", (Address("github.com", "acme", "gadgets.js"), 3)),
        ("https://github.com/acme/widgets/pull/12/files?w=1", (HOME, 12)),
        ("https://github.com/acme/widgets/issues/12", None),
        ("acme/..#1", None),
        ("--help", None),
        ("12\0", None),
        ("9" * 5000, None),
    ],
)
def test_refs_to_a_pull_request(ref, located):
    assert locate(ref, HOME, "pull") == located


def test_a_link_that_is_not_githubs_cannot_be_checked():
    with pytest.raises(ForgeUnavailable):
        locate("https://gitlab.test/acme/widgets/-/merge_requests/1", HOME, "pull")


@pytest.fixture
def without_gh(tmp_path, monkeypatch):
    """A PATH with git alone."""
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("git"), tmp_path / "bin" / "git")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


def forge_for(repo, url):
    git(repo, "remote", "add", "origin", url)
    return forge_of(Repository.containing(str(repo)), "main")


@pytest.mark.parametrize("url", ["/srv/widgets.git", "git@gitlab.test:acme/widgets.git"])
def test_a_remote_elsewhere_has_no_forge(repo, without_gh, url):
    assert forge_of(Repository.containing(str(repo)), "main") is None
    assert forge_for(repo, url) is None


def test_a_missing_gh_is_unavailable(repo, without_gh):
    git(repo, "config", "url.https://github.com/.insteadOf", "hub:")
    with pytest.raises(ForgeUnavailable, match="gh is not installed"):
        forge_for(repo, "hub:acme/widgets").pull("1")


def test_an_ssh_alias_is_resolved(repo, without_gh):
    write(without_gh, {"ssh": '#!/bin/sh\n[ "$*" = "-G work" ] && echo "user git" && echo "hostname github.com"\n'})
    assert forge_for(repo, "git@work:acme/widgets.git").address == HOME
