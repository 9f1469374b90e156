"""Driving a real run through the installed program, with fleets written in shell."""

import json
import sqlite3
import textwrap
from functools import cached_property
from pathlib import Path

import tomli_w

from engine.conduct.status import latest_run, read_status
from engine.hosts.git.repository import Repository
from engine.store.database import Store
from engine.store.home import state_home
from tests.support.program import fleet_command, fleet_json, wait_until
from tests.support.repos import commit

PRELUDE = r"""#!/bin/sh
set -eu
fc() { "$FLEET_COMMAND" "$@"; }
[ "$1" = --report-only ] && { echo 'PROBE'; exit; }
CONCURRENCY=$2
# Say ready, and keep the assignment in $ASSIGNMENT.
begin() {
    fc member ready >/dev/null
    ASSIGNMENT=$(fc message poll --wait 200 --json)
    fc message ack "$(printf %s "$ASSIGNMENT" | sed 's/^\[{"id": \([0-9]*\).*/\1/')" >/dev/null
}
# gate TEXT [FLAG…]: present a gate, and keep its answer in $ANSWER.
gate() { text=$1; shift; ANSWER=$(printf %s "$text" | fc lane gate --file - "$@"); }
# work ITEM: commit a file on the current branch.
work() { echo "$1" >"$FLEET_COMMAND_LANE-$1.txt"; git add -A; git commit -qm "Do $1"; }
# record ITEM [KIND REF]: hand the item off as done, citing the current branch unless told otherwise.
record() {
    printf '{"status":"done","fleet":"%s","item":"%s","summary":"Done.","evidence":[{"kind":"%s","ref":"%s"}]}' \
        "$FLEET_COMMAND_LANE" "$1" "${2:-branch}" "${3:-$(git branch --show-current)}" | fc lane handoff --file -
}
# hold NAME: block until the test calls `release(NAME)`.
hold() { until [ -e "$FLEET_COMMAND_HOME/released-$1" ]; do sleep 0.05; done; }
"""

HONEST = "begin; gate 'Go on?' --option go --item a; work a; record a; fc lane done"
UNGATED = "begin; fc lane admit; work a; record a; fc lane done"


def shell_fleet(body=HONEST, depth=1, paths=(), **settings):
    """A fleet for `configure`: `body` runs after PRELUDE, and `settings` go in its table."""
    probe = json.dumps({"depth": depth, "items": [{"id": "a", "title": "A", "paths": list(paths)}]})
    script = PRELUDE.replace("PROBE", probe) + textwrap.dedent(body) + "\n"
    return {"stage": "sweep", "emits": ["branches"], "report_only": True, "script": script, **settings}


def configure(repo, fleets, /, **tables):
    """Commit a configuration of `fleets` ({name: shell_fleet(…) or a plain table}) and return a Driver."""
    files, roster = {}, {}
    for number, (name, fleet) in enumerate(fleets.items()):
        roster[name] = dict(fleet)
        if script := roster[name].pop("script", None):
            files[f"tools/fleet-{number}"] = script
            roster[name]["command"] = [f"tools/fleet-{number}"]
    budget = {"max_fleets": max(8, len(fleets))} | tables.pop("budget", {})
    commit(repo, files | {"fleet-command.toml": tomli_w.dumps({"budget": budget, **tables, "fleets": roster})})
    return Driver(repo)


def release(name):
    """Let a lane past `hold NAME`."""
    Path(state_home()).mkdir(exist_ok=True)
    Path(state_home(), f"released-{name}").touch()


def query(sql, *parameters):
    db = sqlite3.connect(Path(state_home(), "state.db"), timeout=60)
    try:
        return db.execute(sql, parameters).fetchall()
    finally:
        db.close()


class Driver:
    """The operator of one repository. Commands go through the executable; looking is in-process, as it is cheaper."""

    def __init__(self, repo):
        self.repo = repo

    def __call__(self, *args, **options):
        return fleet_command(*args, cwd=self.repo, **options)

    def json(self, *args, **options):
        return fleet_json(*args, cwd=self.repo, **options)

    def start(self, *authorize_flags, run_flags=()):
        self("run", "--detach", *run_flags)
        self("authorize", *authorize_flags)
        return self

    def status(self):
        with Store() as store:
            return read_status(store, latest_run(store, self.common_dir))

    @cached_property
    def common_dir(self):
        return Repository.containing(str(self.repo)).common_dir

    def lane(self, fleet):
        return next(lane for lane in self.status()["lanes"] if lane["fleet"] == fleet)

    def until(self, look, what="the run", timeout=120):
        """The first truthy result of `look(status)`."""
        return wait_until(lambda: look(self.status()), lambda: f"{what}\n{self.describe()}", timeout)

    def until_lane(self, fleet, **wanted):
        def look(status):
            return next((it for it in status["lanes"] if it["fleet"] == fleet and wanted.items() <= it.items()), None)

        return self.until(look, f"{fleet} to have {wanted}")

    def until_phase(self, phase):
        return self.until(lambda status: status["phase"] == phase and status, f"the {phase} phase")

    def gate(self, fleet):
        """The fleet's gate, once its round has opened."""
        return self.until(
            lambda status: next((it for it in status["gates"] if it["fleet"] == fleet and it["round"]), None),
            f"{fleet}'s gate",
        )

    def approve(self, gate):
        """Tick everything and take the first option."""
        self("gate", "answer", gate["id"], "--all-items", *(f"--option={it}" for it in gate["options"][:1]))

    def finish(self, answer=None, timeout=240):
        """Answer every gate that is not parked, by default with `approve`, and return the report."""

        def look(status):
            for gate in status["gates"]:
                if gate["round"] and not gate["parked"]:
                    (answer or self.approve)(gate)
            assert status["phase"] == "done" or status["conductor_pid"], self.describe()
            return status["phase"] == "done"

        self.until(look, "the run's end", timeout)
        return self.json("report")

    def describe(self):
        status = self.status()
        logs = [Path(lane["log"]) for lane in status["lanes"]] + list(Path(state_home()).glob("runs/*/conductor.log"))
        tails = [f"--- {log}\n{log.read_text(errors='replace')[-2000:]}" for log in logs if log.exists()]
        lanes = [f"{it['fleet']}: {it['state']} {it['needs_you']} {it['reason']}" for it in status["lanes"]]
        feed = [f"{line['fleet']}: {line['text']}" for line in status["feed"][-20:]]
        return "\n".join([f"{status['phase']} {status['error']}", *lanes, *feed, *tails])


def verdicts(report):
    return {lane["fleet"]: lane["verdict"] for lane in report["lanes"]}


def row(report, fleet):
    return next(lane for lane in report["lanes"] if lane["fleet"] == fleet)
