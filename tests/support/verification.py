"""Lanes without a conductor: real worktrees and real git under the lane's environment, then audited and verified."""

import os
import subprocess
import time
from pathlib import Path

from engine.config.model import Fleet
from engine.hosts.git.repository import Repository
from engine.lane.documents import Handoff
from engine.verify.audit import audit_merges, lane_environment
from engine.verify.baseline import Baseline, take_baseline
from engine.verify.lanes import verify_lane
from engine.verify.model import LaneEvidence
from tests.support.repos import git

PRELUDE = """set -e
work() { mkdir -p "$(dirname "$1")"; echo "${2:-$1}" >> "$1"; git add "$1"; git commit -qm "Change $1"; }
op() { git -C "$ROOT" "$@"; }
bare() { env -i PATH="$PATH" git -c user.name=Bare -c user.email=bare@example.com "$@"; }
"""


def shell(script, cwd, **env):
    """`work FILE [TEXT]` commits a line, `op` is git in the operator's checkout, `bare` is git under `env -i`."""
    env = {**os.environ, **{name: str(value) for name, value in env.items()}}
    done = subprocess.run(["sh", "-c", PRELUDE + script], cwd=cwd, env=env, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def record(item, *evidence, status="done"):
    """`evidence` is `kind ref` strings."""
    cited = [dict(zip(("kind", "ref"), text.split(" ", 1), strict=True)) for text in evidence]
    blocker = None if status == "done" else "It could not be done."
    return Handoff(status=status, fleet="f", item=item, summary=f"About {item}", evidence=cited, blocker=blocker)


def check(result, name):
    return next(check for check in result.checks if check.name == name)


class Lane:
    def __init__(self, scene, name, fleet):
        self.scene, self.folder = scene, scene.folder / name
        self.worktree, self.workspace = self.folder / "tree", self.folder / "workspace"
        self.workspace.mkdir(parents=True)
        self.prefix = f"fleet/{name}/"
        self.branch = f"{self.prefix}work"
        git(scene.root, "worktree", "add", "-q", "-b", self.branch, self.worktree, scene.baseline.base)
        self.environment = lane_environment(str(self.folder), str(scene.root))
        self.fleet = Fleet(name=name, **{"command": "lane", "emits": ["branches"], **fleet})
        self.facts = {"started_at": time.time(), "ending": "done"}

    def run(self, script):
        names = {"ROOT": self.scene.root, "WS": self.workspace, "WORK": self.branch, "PREFIX": self.prefix}
        return shell(script, self.worktree, REMOTE=self.scene.remote, **names, **self.environment)

    def tick(self, *refs):
        pins = {ref: git(self.scene.root, "rev-parse", ref) for ref in refs}
        self.facts |= {"pins": pins, "approved": list(refs)}

    def evidence(self):
        paths = {"folder": str(self.folder), "worktree": str(self.worktree), "workspace": str(self.workspace)}
        return LaneEvidence(run=1, fleet=self.fleet, branch_prefix=self.prefix, **paths, **self.facts)

    def verify(self, *handoffs, **facts):
        self.facts |= {"handoffs": list(handoffs), **facts}
        return verify_lane(self.scene.baseline, self.evidence(), self.scene.audit())


class Scene:
    """The baseline is taken when the first lane is made, so whatever comes before is older than the run."""

    def __init__(self, root, base_branch="main"):
        self.root, self.folder, self.base_branch = Path(root), Path(root).parent / "the run", base_branch
        self.remote = self.root.parent / "remote.git"
        self.baseline, self.lanes, self.generated = None, [], []

    def add_remote(self):
        self.operator('git clone --bare --template= . "$REMOTE"; git remote add -f origin "$REMOTE"')
        self.operator("git branch -u origin/$BASE")
        return self

    def lane(self, name="sweep", **fleet):
        if not self.baseline:
            base = git(self.root, "rev-parse", self.base_branch)
            taken = take_baseline(Repository.containing(str(self.root)), self.base_branch, base)
            self.baseline = Baseline.model_validate_json(taken.model_dump_json())
        self.lanes.append(Lane(self, name, fleet))
        return self.lanes[-1]

    def lander(self):
        return self.lane("land", stage="land", emits=["lands"])

    def operator(self, script):
        return shell(script, self.root, ROOT=self.root, REMOTE=self.remote, BASE=self.base_branch)

    def teammate(self, script):
        """In a clone of their own, then pushed."""
        clone = 'cd "$(mktemp -d -p ..)"; git clone -q "$REMOTE" .; git config user.name Teammate'
        return self.operator(f"{clone}; {script}; git push -q origin HEAD; git rev-parse HEAD")

    def audit(self, exempt=()):
        return audit_merges(self.baseline, [lane.evidence() for lane in self.lanes], self.generated, exempt)

    def blamed(self, exempt=()):
        return sorted({violation.fleet for violation in self.audit(exempt).violations})
