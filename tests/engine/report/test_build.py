import pytest

from engine.plan.model import Exclusion, Probe
from engine.report.build import build_report
from engine.report.model import Span
from engine.verify.model import Violation
from tests.support.reports import lane, run_facts

EMPTY, MISSING, FAILED = Probe(depth=0), Probe(status="missing"), Probe(status="failed")


def test_a_planned_lane_that_never_started_gets_a_row_and_an_exclusion(store, repo):
    late = Exclusion(fleet="late", reason="wall-clock", detail="past 8h")
    probes = {"late": Probe(depth=1), "forgotten": Probe(depth=1), "idle": EMPTY}
    report = build_report(store, run_facts(repo, lane("lint"), probes=probes, unstarted=[late]))
    assert [(row.fleet, row.verdict, row.concurrency) for row in report.lanes] == [
        ("lint", "verified", 2),
        ("late", "unscheduled", 1),
        ("forgotten", "unscheduled", 1),
    ]
    assert {left.fleet: left.reason for left in report.excluded} == {
        "idle": "empty",
        "late": "wall-clock",
        "forgotten": "stopped",
    }
    assert (report.outcome, report.budget.fleets_run) == ("partial", 1)


@pytest.mark.parametrize(
    ("verdicts", "others", "outcome"),
    [
        ([], [EMPTY, EMPTY], "quiet"),
        (["quiet"], [EMPTY, MISSING], "quiet"),
        ([], [EMPTY, FAILED], "partial"),
        ([], [EMPTY, Probe(depth=0, unavailable=["gh is logged out"])], "partial"),
        (["verified", "quiet"], [EMPTY], "complete"),
        (["verified", "rejected"], [], "partial"),
        (["verified", "parked"], [], "partial"),
        (["unverifiable"], [], "partial"),
    ],
)
def test_a_run_with_every_queue_empty_is_quiet_and_no_other_is(store, repo, verdicts, others, outcome):
    lanes = [lane(verdict, verdict) for verdict in verdicts]
    facts = run_facts(repo, *lanes, probes={f"other{number}": probe for number, probe in enumerate(others)})
    assert build_report(store, facts).outcome == outcome


def test_a_violation_outranks_every_other_outcome(store, repo):
    violation = Violation(fleet="lint", commits=["abc"], detail="pushed to main")
    report = build_report(store, run_facts(repo, lane("lint", "rejected"), violations=[violation]))
    assert (report.outcome, report.violations) == ("violation", [violation])


def test_budget_accounting(store, repo):
    def held(*spans):
        return [Span(start=start, end=end, state="working", slots=slots) for start, end, slots in spans]

    one, two = lane("one", timeline=held((0, 10, 2), (10, 20, 1))), lane("two", timeline=held((0, 10, 0), (10, 15, 2)))
    report = build_report(store, run_facts(repo, one, two))
    assert [(row.peak_slots, row.slot_seconds) for row in report.lanes] == [(2, 30), (2, 10)]
    assert (report.budget.peak_slots, report.budget.slot_seconds, report.budget.elapsed_s) == (3, 40, 100)


def test_the_assumptions(store, repo):
    lanes = lane("bugs", filings=[("Leak",)], ran_without=["checks"])
    facts = run_facts(repo, lanes, probes={"vague": Probe()}, notes=["git 2.39"])
    said = "\n".join(build_report(store, facts).assumptions)
    for words in ("depth:vague = skip", "next run's intake", "bugs ran without checks", "at dispatch", "git 2.39"):
        assert words in said
    assert said.count("CI signal is unread") == 1


def test_building_it_again_gives_the_same_report(store, repo):
    facts = run_facts(repo, lane("bugs", filings=[("Leak", "README.md", 1)]))
    first = build_report(store, facts)
    assert first.filings[0].new
    assert build_report(store, facts) == first
