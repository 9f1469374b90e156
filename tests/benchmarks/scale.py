"""Every command and screen, at the usual size and at ten times that: time, and peak memory."""

import json
import os
import subprocess
import sys

import psutil

from engine.store.database import Store
from tests.benchmarks.calls import as_member, crew
from tests.benchmarks.measuring import Row, shown, timed
from tests.support.repos import add_branches, commit, make_repo, write
from tests.support.runs import configure, shell_fleet
from tests.support.terminal import Terminal

USUAL, LARGE = 1, 10
FILES, BRANCHES, FINDINGS, MESSAGES, RUNS = 1000, 100, 10_000, 10_000, 100
MODULE = "import os\n\n\ndef f{0}(items=[]):\n    return f'{0}'  # TODO: name it\n"
BRANCHER = """
    begin; fc lane admit
    prefix=$(git branch --show-current | sed 's/work$//')
    for n in $(seq COUNT); do
        printf 'commit refs/heads/%s\\ncommitter T <t@example.com> now\\ndata 1\\nx\\nfrom %s\\n' "$prefix$n" main
        printf 'M 644 inline new/%s\\ndata 1\\nx\\n' "$n"
    done | env -u GIT_CONFIG_PARAMETERS git fast-import --quiet --date-format=now
    cited=$(seq COUNT | sed "s/.*/{\\"kind\\": \\"branch\\", \\"ref\\": \\"$prefix&\\"}/" | paste -sd,)
    echo '{"status": "done", "fleet": "many", "item": "a", "summary": "-", "evidence": ['"$cited"']}' |
        fc lane handoff --file -
    fc lane done
"""
# A small parent, as a child's peak memory starts from its parent's.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Stopwatch(dict):
    """{what: (seconds, MiB)}"""

    def command(self, what, *args, **options):
        argv = [sys.executable, "-c", METER, os.environ["FLEET_COMMAND"], *map(str, args)]
        self[what] = tuple(map(float, subprocess.check_output(argv, **options).split()))

    def screen(self, what, terminal, keys, *patterns):
        seconds = timed(lambda: (terminal.press(*keys), terminal.wait_for(*patterns)))
        (console,) = psutil.Process(int(terminal.tmux("display", "-p", "#{pane_pid}"))).children()
        self[what] = (seconds, console.memory_info().rss / 2**20)


def big_repository(folder, times):
    repo = make_repo(folder)
    commit(repo, {f"src/p{n % 50}/m{n}.py": MODULE.format(n) for n in range(FILES * times)})
    add_branches(repo, {f"old/{n}": {f"old/{n}": "Old.\n"} for n in range(BRANCHES * times)})
    return repo


def findings(times):
    for n in range(FINDINGS * times):
        file = n % (FILES * times)
        place = {"path": f"src/p{file % 50}/m{file}.py", "line": n // (FILES * times) % 5 + 1}
        yield {"title": f"`name{n}` is never used", "rule": f"R{n % 7}", **place}


def a_run(scratch, times, watch):
    repo = big_repository(scratch / "repo", times)
    here = {"cwd": repo}
    watch.command("`run --report-only`, starter fleets", "run", "--report-only", **here)
    watch.command("`init`", "init", **here)
    watch.command("`doctor`", "doctor", **here)
    found = list(findings(times))
    write(scratch, {"findings": "\n".join(map(json.dumps, found))})
    write(scratch, {f"filings/{n}": json.dumps(found[n : n + 5000]) for n in range(0, len(found), 5000)})
    file_all = f'begin; for it in {scratch}/filings/*; do fc lane filing --file "$it"; done; fc lane done'
    fleets = {
        "filer": {"stage": "sweep", "queue": ["cat", str(scratch / "findings")]},
        "bulk": shell_fleet(file_all, emits=["filings"]),
        "many": shell_fleet(BRANCHER.replace("COUNT", str(BRANCHES * times))),
        "land": {},
    }
    fleet = configure(repo, fleets)
    watch.command("`run --detach`", "run", "--detach", **here, stderr=subprocess.DEVNULL)
    with Terminal(os.environ["FLEET_COMMAND"], cwd=repo, size=(200, 50)) as terminal:
        watch.screen("Open the authorization screen", terminal, [], "Contention", "filer")
    watch.command("`authorize`", "authorize", **here)
    conductor = psutil.Process(fleet.status()["conductor_pid"])

    def conducting(what, wait):
        watch[what] = (timed(wait), conductor.memory_info().rss / 2**20 if conductor.is_running() else 0)

    conducting("Authorization → the first gate", lambda: fleet.gate("filer"))
    watch.command("`gate answer`", "gate", "answer", fleet.gate("filer")["id"], "--all-items", **here)
    conducting("File, verify, order → the lander's gate", lambda: fleet.gate("land"))
    watch.command("`gate list`", "gate", "list", **here)
    watch.command("`status`", "status", **here)
    with Terminal(os.environ["FLEET_COMMAND"], cwd=repo, size=(200, 50)) as terminal:
        watch.screen("Open the monitor", terminal, [], "filer", "[Gg]ate")
        watch.screen("Open the gate round", terminal, ["g"], "Your answer")
        repeat_the_run(RUNS * times)
        terminal.press("Escape")
        fleet("gate", "answer", fleet.gate("land")["id"], "--no-items")
        watch.screen("The last answer → the report screen", terminal, [], "▸Lanes")
        watch.screen("Open the filings", terminal, ["2"], "▸Filings")
        watch.screen("Open past runs", terminal, ["P"], "Past runs")
    report = fleet.json("report")
    assert (len(report["filings"]), len(report["merge_order"])) == (FINDINGS * times, BRANCHES * times)
    for flag in ("--json", "--markdown", "--sarif"):
        watch.command(f"`report {flag}`", "report", flag, **here)
    watch.command("`runs`", "runs", **here)
    watch.command("`dismiss`", "dismiss", report["filings"][0]["id"], **here)
    watch.command("`run --report-only`, the next day", "run", "--report-only", **here)
    watch.command("`clean`", "clean", **here)


def repeat_the_run(copies):
    """As ended runs before it."""
    with Store() as store, store.transaction() as db:
        rows = [(-number,) for number in range(1, copies + 1)]
        db.executemany("INSERT INTO runs SELECT ?, repo, token, started_at, 'done', 0, 0, 0, NULL, NULL, options"
                       " FROM runs WHERE id = 1", rows)  # fmt: skip


def a_crew(scratch, times, watch):
    store, director, (member,) = crew(scratch, 1)
    with store.transaction() as db:
        rows = [(director.id, member.id, n % 100 or None) for n in range(MESSAGES * times)]
        columns = "sender, recipient, acked_at, kind, sent_at, noticed_at, text"
        db.executemany(f"INSERT INTO messages ({columns}) VALUES (?, ?, ?, 'text', 1, 1, 'Hello.')", rows)
    watch.command("`message send`", "message", "send", "--to", member.id, "Hello.")
    watch.command("`message poll`, 1% unread", "message", "poll", env=as_member(member))
    watch.command("`message ack`", "message", "ack", 50, env=as_member(member))
    watch.command("`member list`", "member", "list")
    watch.command("`fleet capture`", "fleet", "capture")
    watch.command("`member replace`", "member", "replace", member.id)


def at_both_sizes(scenario):
    def measure(scratch):
        watches = {times: Stopwatch() for times in (USUAL, LARGE)}
        for times, watch in watches.items():
            (folder := scratch / str(times)).mkdir()
            os.environ["FLEET_COMMAND_HOME"] = str(folder / "state")
            scenario(folder, times, watch)
        for what, (seconds, mib) in watches[LARGE].items():
            usual_s, usual_mib = watches[USUAL][what]
            beside = f"a tenth: {shown(usual_s)}, {usual_mib:.0f} MiB"
            yield Row(what, f"{shown(seconds)}, {mib:.0f} MiB", beside, "≤ linear", seconds <= 12 * usual_s)

    return measure


MEASURES = (at_both_sizes(a_run), at_both_sizes(a_crew))
