"""A stand-in for GitHub that the real `gh` talks to, backed by a real bare repository.

gh sends every request to a Unix socket (its `http_unix_socket` setting), and git's remote is rewritten to the bare
repository, so nothing leaves the machine. Use it as `with stand_in(repo, monkeypatch) as github`.
"""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.github_api import Server
from tests.support.repos import commit, git

TOKEN = "dummy-token"


@dataclass
class Pull:
    number: int
    head: str
    base: str
    title: str
    author: str
    body: str = ""
    state: str = "OPEN"
    draft: bool = False
    final_commit: str | None = None
    merged_by: str | None = None
    merge_commit: str | None = None
    auto_merge_by: str | None = None
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)


class GitHub:
    """What the server knows. Tests set it up and read it directly."""

    def __init__(self, folder, host):
        self.host, self.slug, self.viewer = host, "acme/widgets", "operator"
        self.bare = folder / "widgets.git"
        self.others = set()
        """Other repositories that the login can see. They show this one's pull requests and issues."""
        self.pulls, self.issues, self.workflows = {}, {}, {}
        self.runs, self.statuses, self.check_runs = [], [], []
        self.merge_methods = {"merge", "squash", "rebase"}
        self.protection = None
        """Why merges are refused, if they are."""
        self.before_merge = lambda: None
        """Runs as a merge request arrives. What it returns, if anything, is the reply."""
        self.requests = []
        self.failures = []
        """Replies (status, body, headers) for the next requests, in place of the real ones."""
        self.outage = None
        """The same, for every request."""

    @property
    def url(self):
        return f"https://{self.host}/{self.slug}"

    def tip(self, branch="main"):
        return git(self.bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}") or None

    def head_commit(self, pull):
        """As on GitHub, an open pull request follows its branch, and `refs/pull/N/head` keeps its commit."""
        if not pull.final_commit:
            git(self.bare, "update-ref", f"refs/pull/{pull.number}/head", f"refs/heads/{pull.head}")
        return pull.final_commit or self.tip(pull.head)

    def open_pull(self, head, base="main", title="A change", author=None, **more):
        """For a branch that is already pushed. Returns its URL."""
        number = len(self.pulls) + len(self.issues) + 1
        self.pulls[number] = Pull(number, head, base, title, author or self.viewer, **more)
        self.head_commit(self.pulls[number])
        return f"{self.url}/pull/{number}"

    def open_issue(self, title="A defect", at=None):
        number = len(self.pulls) + len(self.issues) + 1
        self.issues[number] = (title, at or time.time())
        return f"{self.url}/issues/{number}"

    def add_run(self, workflow, *conclusions, sha=None, event="push", branch="main", failed_jobs=("test",)):
        """A run with one conclusion for each attempt; None is still running. Later calls are later runs."""
        self.workflows.setdefault(workflow, "active")
        run = {"id": 9000 + len(self.runs), "workflow": workflow, "conclusions": conclusions, "event": event}
        self.runs.append(run | {"sha": sha or self.tip(branch), "branch": branch, "failed_jobs": failed_jobs})
        return f"{self.url}/actions/runs/{run['id']}"

    def merge(self, number, by=None, method="merge"):
        """Merge for real. Returns the base's new commit, or None on a conflict."""
        pull = self.pulls[number]
        base, head = self.tip(pull.base), self.head_commit(pull)
        merged = subprocess.run(["git", "-C", self.bare, "merge-tree", "--write-tree", base, head], capture_output=True)
        if merged.returncode:
            return None
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        tree = merged.stdout.decode().strip()
        pull.merge_commit = git(self.bare, "commit-tree", *parents, "-m", f"{pull.title} (#{number})", tree)
        git(self.bare, "update-ref", f"refs/heads/{pull.base}", pull.merge_commit, base)
        pull.state, pull.final_commit, pull.merged_by, pull.updated_at = "MERGED", head, by or self.viewer, time.time()
        return pull.merge_commit

    def teammate_pushes(self, files, branch="main"):
        with tempfile.TemporaryDirectory(dir=self.bare.parent) as clone:
            git(clone, "clone", "-q", "--branch", branch, self.bare, ".")
            pushed = commit(clone, files, "A teammate's change")
            git(clone, "push", "-q")
        return pushed

    def log_in(self):
        (gh_config() / "hosts.yml").write_text(f"{self.host}:\n  user: {self.viewer}\n  oauth_token: {TOKEN}\n")

    def log_out(self):
        (gh_config() / "hosts.yml").unlink()


def gh_config():
    return Path(os.environ["HOME"], ".config", "gh")


@contextmanager
def stand_in(repo, monkeypatch, host="github.com"):
    """Make `repo` a clone of acme/widgets on `host`, with gh logged in there."""
    assert shutil.which("gh"), "gh is not installed"
    github = GitHub(Path(repo).parent, host)
    git(repo, "clone", "-q", "--bare", ".", github.bare)
    git(repo, "config", f"url.{github.bare}.insteadOf", f"{github.url}.git")
    git(repo, "config", "protocol.https.allow", "never")
    git(repo, "config", "protocol.ssh.allow", "never")
    git(repo, "remote", "add", "origin", f"{github.url}.git")
    git(repo, "fetch", "-q", "origin")
    git(repo, "remote", "set-head", "origin", "--auto")
    with tempfile.TemporaryDirectory(prefix="gh") as folder, socket.socket() as dead_end:
        # Should gh ever miss its configuration, its proxy is a port of ours that accepts nothing.
        dead_end.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{dead_end.getsockname()[1]}")
        gh_config().mkdir(parents=True, exist_ok=True)
        (gh_config() / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {folder}/api\n')
        github.log_in()
        with Server(f"{folder}/api", github, TOKEN) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield github
            finally:
                server.shutdown()
