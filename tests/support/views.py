"""Hand-made runs and reports, for the console's tests."""

from engine.conduct.view import LaneView, RunView, Setup
from engine.config.model import Budget, Config, Fleet
from engine.lane.documents import Evidence, Filing, Handoff, Mergeable
from engine.plan.derive import authorized_plan
from engine.plan.model import Choices, Exclusion, Probe, QueueItem, Regeneration
from engine.report.model import Accounting, FilingRow, LaneRow, Raised, Report, Span
from engine.verify.model import Artifact, Check
from tests.support.console import NOW

BASE = "3f2a1c9" + "0" * 33


def fleet(name, stage="sweep", emits=("branches",), **more):
    return Fleet(name=name, stage=stage, command=["true"], emits=list(emits), **more)


def queue(depth, *paths):
    items = [QueueItem(id=f"item-{n}", title=f"Mend part {n}", paths=list(paths)) for n in range(1, depth + 1)]
    return Probe(depth=depth, items=items)


def small():
    """Seven fleets with their probes: a deferral, a shared generated path, two filers and an idle lander."""
    index = {"docs/index.md": "make index"}
    return [
        (fleet("checks", "trust", ["filings"], description="Runs the project's tests"), Probe(depth=0)),
        (fleet("todos", "intake", ["filings"], description="Files each TODO"), queue(4)),
        (fleet("lint", emits=["branches", "filings"], description="Fixes what ruff can"), queue(3, "src/parser")),
        (fleet("format", description="Formats the code", generates=index), queue(2, "src/parser/lexer.py")),
        (fleet("typos", description="Mends misspellings", generates=index), queue(5, "docs")),
        (fleet("secrets", emits=["filings"]), Probe(status="failed", detail="exit 2\nscanner: no such rule")),
        (fleet("land", "land", ["lands"], description="Lands the branches that you tick"), Probe(depth=0)),
    ]


def family():
    """Thirteen fleets in all seven waves, under red CI."""
    roadmap = {"docs/roadmap.md": "make roadmap"}
    unprobed = Probe(status="unprobed", detail="it has no gate-free probe")
    red = Probe(depth=2, items=[QueueItem(id="test_login"), QueueItem(id="flaky test_sync")])
    return [
        (fleet("cicd-fleet", "trust"), red),
        (fleet("ideate-fleet", "ideate", ["files"]), unprobed),
        (fleet("issue-fleet", "intake", ["tracker"]), queue(31)),
        (fleet("test-fleet", leans_on_ci=True), queue(14, "tests")),
        (fleet("cleanup-fleet"), queue(22, "src/parser")),
        (fleet("bug-fleet", emits=["branches", "filings"]), queue(6, "src/parser/lexer.py")),
        (fleet("security-fleet", emits=["branches", "filings"]), queue(3, "src/auth")),
        (fleet("craft-fleet", sequences=["adr"], generates=roadmap), queue(9)),
        (fleet("docs-fleet"), queue(70, "docs/guide")),
        (fleet("adr-fleet", "decide", sequences=["adr"]), queue(3)),
        (fleet("roadmap-fleet", "build", generates=roadmap), queue(8)),
        (fleet("perf-fleet", "measure"), queue(2)),
        (fleet("pr-fleet", "land", ["lands"]), queue(5)),
    ]


def many(size):
    """A trust fleet, a lander, and sweeps of which every tenth waits for the one before."""
    sweeps = [(fleet(f"sweep-{n}"), queue(1 + n % 7, f"src/{n - (n % 10 == 9)}")) for n in range(size - 2)]
    return [(fleet("checks", "trust", ["filings"]), queue(1)), *sweeps, (fleet("land", "land", ["lands"]), queue(1))]


def confirming(fleets, *, max_fleets=8, forks=None, behind=0, dry_run=False, **changes):
    """A run whose plan awaits authorization."""
    budget = Budget(max_fleets=max_fleets)
    setup = Setup(
        root="/repo",
        name="acme/api",
        base_branch="main",
        base=BASE,
        behind=behind,
        config=Config(budget=budget, fleets=[each for each, _ in fleets]),
        choices=Choices(budget=budget, forks=forks or {}),
        dry_run=dry_run,
    )
    nothing = dict.fromkeys(["wave", "plan", "authorized_at", "socket", "director", "error"])
    nothing |= dict.fromkeys(["stopping", "last_call", "has_report"], False)
    nothing |= {"lanes": [], "gates": [], "violations": [], "feed": [], "slots_held": 0}
    probes = {each.name: probe for each, probe in fleets}
    return RunView(
        **nothing | {"run": 7, "phase": "confirm", "conductor_pid": 4242, "setup": setup, "probes": probes} | changes
    )


def plan_of(view):
    return authorized_plan(view.setup.config.fleets, view.probes, view.setup.choices)


def running(view, **changes):
    """`view` authorized twelve minutes ago, with its first wave at work."""
    plan = plan_of(view)
    wave = plan.lanes[0].wave
    lanes = [lane_view(lane, started=lane.wave == wave) for lane in plan.lanes]
    live = {
        "phase": "dispatch",
        "plan": plan,
        "wave": wave,
        "lanes": lanes,
        "authorized_at": NOW - 720,
        "slots_held": 1,
    }
    return RunView(**dict(view) | live | changes)


def lane_view(planned, *, started, **changes):
    nothing = dict.fromkeys(["member", "needs_you", "verdict", "reason", "items_approved", "ended_at", "pane"])
    nothing |= dict.fromkeys(["log", "worktree", "workspace", "branch_prefix"], "") | {"slots": 0, "items_done": 0}
    state = {"state": "working", "started_at": NOW - 700} if started else {"state": "pending", "started_at": None}
    place = {"fleet": planned.fleet, "wave": planned.wave, "concurrency": planned.concurrency}
    return LaneView(**nothing | state | place | changes)


def lane_row(name, wave, start, *, verdict="verified", commit=None, **changes):
    """A lane that waited at its gate for 20 s and worked for 90."""
    ref, at = f"fleet/7/{name}/work", NOW - 400 + start
    stretches = [
        (0, 5, "starting", 0),
        (5, 25, "at-gate", 0),
        (25, 85, "working", 1),
        (85, 115, "working", 1 + wave % 2),
    ]
    passed = verdict == "verified"
    row = {
        "fleet": name,
        "wave": wave,
        "verdict": verdict,
        "reason": "Every check passed." if passed else "It cites a branch that does not exist.",
        "degraded": False,
        "emissions": [Artifact(kind="branch", ref=ref, commit=commit or BASE)] if passed else [],
        "concurrency": 2,
        "peak_slots": 1 + wave % 2,
        "slot_seconds": 90,
        "parked_forks": [],
        "ran_without": [],
        "checks": [
            Check(name="artifact", result="passed", detail="1 branch with commits beyond the base"),
            Check(name="references", result="passed" if passed else "failed", detail=f"branch {ref}"),
            Check(name="within-allocation", result="assumed", detail="enforced at dispatch"),
        ],
        "records": [
            Handoff(
                status="done", fleet=name, item="item-1", summary="Mended.", evidence=[Evidence(kind="branch", ref=ref)]
            ),
            Handoff(status="blocked", fleet=name, item="item-2", summary="Left.", blocker="The tests fail after it."),
        ],
        "timeline": [Span(start=at + a, end=at + b, state=state, slots=slots) for a, b, state, slots in stretches],
        "worktree": "",
    }
    return LaneRow(**row | changes)


def filing_row(number, title=None, raised_by=("lint",)):
    title, place = title or f"Unused import number {number}", {"path": f"src/part_{number}.py", "line": number + 1}
    texts = [Raised(fleet=name, filing=Filing(title=title, body=f"As {name} saw it.", **place)) for name in raised_by]
    return FilingRow(
        id=f"f{number:05}", title=title, rule=None, raised_by=list(raised_by), texts=texts, new=number % 2 == 0, **place
    )


def report(**changes):
    regenerate = [Regeneration(path="docs/index.md", command="make index")]
    fields = {
        "run": 7,
        "root": "/repo",
        "base_branch": "main",
        "base": BASE,
        "authorized_at": NOW - 400,
        "ended_at": NOW - 160,
        "outcome": "partial",
        "ci_signal": "green",
        "lanes": [lane_row("lint", 2, 0), lane_row("typos", 2, 4, verdict="rejected"), lane_row("format", 3, 120)],
        "filings": [filing_row(0, "The lexer drops the last token", ("lint", "todos")), filing_row(1), filing_row(2)],
        "merge_order": [
            Mergeable(fleet="lint", ref="fleet/7/lint/work", commit=BASE, run=7, summary="Mended.", paths=["src/a.py"]),
            Mergeable(fleet="format", ref="fleet/7/format/work", run=7, regenerate=regenerate, conflicts=["main"]),
        ],
        "budget": Accounting(
            slots=3, max_fleets=8, wall_clock_s=28800, elapsed_s=240, fleets_run=3, peak_slots=2, slot_seconds=300
        ),
        "excluded": [Exclusion(fleet="secrets", reason="probe-failed", detail="exit 2\nscanner: no such rule")],
        "violations": [],
        "assumptions": ["Default taken: reprobe:land = reprobe.", "The CI signal is green."],
    }
    return Report(**fields | changes)
