import json
from pathlib import Path
from unittest import mock

import pytest

from app.screens import past_runs
from app.screens import report as report_screen
from app.screens.diff import DiffScreen
from engine.conduct.view import RunSummary
from engine.lane.documents import Mergeable
from engine.plan.model import Exclusion
from engine.report.history import ReportedText, dismissed, remember_filings
from engine.report.model import Report
from engine.verify.model import Violation
from tests.support import views
from tests.support.console import AWKWARD, NOW, SIZES, assert_snapshot, screen_text, staged, until
from tests.support.repos import commit, git


@pytest.fixture
def ended(monkeypatch):
    """Stages the console on a run that ended with the given report."""

    def stage(report, size=(80, 24)):
        monkeypatch.setattr(report_screen, "load_report", lambda store, run: report.model_copy(update={"run": run}))
        view = views.running(views.confirming(views.small()), phase="done", has_report=True, conductor_pid=None)
        return staged(view, size, report.root)

    return stage


@pytest.mark.parametrize("size", SIZES)
async def test_snapshots(ended, size):
    async with ended(views.report(), size) as pilot:
        await until(pilot, "▸Lanes")
        for page in ("lanes", "filings", "merges", "timeline", "excluded", "assumptions"):
            await assert_snapshot(pilot, __file__, f"report-{page}")
            await pilot.press("right")
        await until(pilot, "▸Lanes")


async def test_a_lane_opens_to_its_checks_and_records(ended):
    async with ended(views.report()) as pilot:
        await until(pilot, "▸Lanes")
        await pilot.press("down", "enter")
        await until(pilot, "esc close")
        shown = screen_text(pilot.app)
        assert "✗ references failed: branch fleet/7/typos/work" in shown
        assert "blocker The tests fail after it." in shown


@pytest.mark.parametrize("size", SIZES)
async def test_lanes_and_the_merge_order_open_their_real_diffs(ended, repo, size):
    base = git(repo, "rev-parse", "HEAD")
    tip = commit(repo, {"README.md": "Another [/] sample.\n", "日本.txt": "\x1b[31m\n"})
    merges = [Mergeable(fleet="lint", ref="work", commit=tip), Mergeable(fleet="lint", ref="gone")]
    report = views.report(
        root=str(repo), base=base, lanes=[views.lane_row("lint", 2, 0, commit=tip)], merge_order=merges
    )
    async with ended(report, size) as pilot:
        await until(pilot, "▸Lanes")
        await pilot.press("d")
        await until(pilot, "On fleet/7/lint/work")
        await pilot.press("escape", "3", "d")
        await until(pilot, "2 files · +2 −1")
        await assert_snapshot(pilot, __file__, "diff")
        await pilot.press("escape", "down", "d")
        await until(pilot, "gone is not in this repository")


async def test_a_diff_goes_from_file_to_file_and_scrolls_to_the_end_of_a_long_line(repo):
    commit(repo, {"a": "first\n" * 50, "b": "second " + "x" * 100 + "END\n" + "y\n" * 50})
    async with staged() as pilot:
        await pilot.app.push_screen(DiffScreen(str(repo), "HEAD~", "HEAD"))
        await until(pilot, "+first")
        await pilot.press("n")
        await until(pilot, "+second")
        await pilot.press("ctrl+pagedown")
        await until(pilot, "xEND")
        await pilot.press("ctrl+pageup", "p")
        await until(pilot, "+first")


async def test_a_hundred_thousand_filings_can_be_walked_filtered_and_dismissed(ended, store):
    remember_filings(store, "/repo/.git", 7, [ReportedText("f99999", "f99999", "lint", "The needle")])
    row = views.filing_row(0)
    filings = [*[row] * 99_999, views.filing_row(99_999, "The needle")]
    async with ended(views.report().model_copy(update={"filings": filings})) as pilot:
        await until(pilot, "Filings 100000")
        await pilot.press("2", "end")
        await until(pilot, "100000 of 100000")
        assert "seen  The needle" in screen_text(pilot.app)
        await pilot.press("slash", *"NEED", "enter")
        await until(pilot, " 1 of 1 ")
        await pilot.press("x")
        await until(pilot, "dismissed  The needle")
        assert dismissed(store, "/repo/.git") == ["f99999"]
        await pilot.press("x")
        await until(pilot, "seen  The needle")
        assert dismissed(store, "/repo/.git") == []


async def test_an_export_goes_outside_the_checkout_and_never_overwrites_unasked(ended, store):
    path = Path(store.path("exports", "repo-run-7.md"))
    async with ended(views.report()) as pilot:
        await until(pilot, "▸Lanes")
        await export(pilot, "m")
        await until(pilot, "Exported to")
        assert "The lexer drops the last token" in path.read_text()
        path.write_text("mine")
        await export(pilot, "m")
        await until(pilot, "Replace it?")
        await pilot.press("n")
        assert path.read_text() == "mine"
        await export(pilot, "m")
        await until(pilot, "Replace it?")
        await pilot.press("y")
        await until(pilot, lambda: "run 7" in path.read_text())


async def test_an_export_takes_a_file_or_a_folder_and_says_why_it_failed(ended):
    home = Path.home()
    async with ended(views.report()) as pilot:
        await until(pilot, "▸Lanes")
        await export(pilot, "j", "~/r.json")
        await export(pilot, "s", "~/new/")
        await until(pilot, lambda: screen_text(pilot.app).count("Exported to") == 2)
        assert Report.model_validate_json((home / "r.json").read_text()) == views.report()
        assert len(json.loads((home / "new/repo-run-7.sarif").read_text())["runs"][0]["results"]) == 3
        await export(pilot, "j", "~/r.json/x")
        await until(pilot, lambda: any("cannot be written" in each.message for each in pilot.app._notifications))


async def export(pilot, form, path=""):
    await pilot.press("e")
    await until(pilot, "Export run 7")
    await pilot.press(form)
    await until(pilot, "Save as")
    pilot.app.screen.query_one("Input").value = path
    await pilot.press("enter")


@pytest.mark.parametrize("size", SIZES)
async def test_a_thousand_past_runs_open_the_same_way(ended, size):
    runs = [
        RunSummary(
            run=run,
            started_at=NOW - 86400 * (1000 - run),
            phase="done",
            outcome=outcome,
            lanes=3,
            verified=2,
            filings=run % 5,
        )
        for run in range(1000, 0, -1)
        for outcome in [(None, "complete", "partial", "quiet", "violation")[run % 5]]
    ]
    with mock.patch.object(past_runs, "list_runs", return_value=runs):
        async with ended(views.report(), size) as pilot:
            await pilot.press("P")
            await assert_snapshot(pilot, __file__, "past-runs")
            await pilot.press("enter")
            await until(pilot, "Run 1000 has no report.")
            await pilot.press("end", "enter")
            await until(pilot, "▸Lanes 3")
            await pilot.press("e")
            await until(pilot, "Export run 1 ")
            await pilot.press("escape", "escape", "escape")
            await until(pilot, "REPORT")


async def test_violations_come_first_and_outside_text_shows_as_written(ended):
    report = views.report(
        outcome="violation",
        lanes=[views.lane_row(AWKWARD, 2, 0, reason=AWKWARD, parked_forks=[AWKWARD])],
        filings=[views.filing_row(0, AWKWARD, [AWKWARD])],
        merge_order=[Mergeable(fleet=AWKWARD, ref=AWKWARD, summary=AWKWARD, conflicts=[AWKWARD])],
        excluded=[Exclusion(fleet=AWKWARD, reason="missing", detail=AWKWARD)],
        violations=[Violation(fleet="lint", commits=[], detail=AWKWARD)],
    )
    async with ended(report) as pilot:
        await until(pilot, "▸Violations 1")
        for page in "612345":
            await pilot.press(page)
            await until(pilot, "[/] [red]x ␛[31m␇")
            assert "\x1b" not in screen_text(pilot.app)


async def test_a_long_text_is_cut_in_the_preview_and_whole_when_opened(ended):
    async with ended(
        views.report(excluded=[Exclusion(fleet="x", reason="missing", detail="word " * 2000 + "END")])
    ) as pilot:
        await until(pilot, "▸Lanes")
        await pilot.press("5", "tab", "end")
        await until(pilot, "enter shows all of it")
        await pilot.press("enter", "end")
        await until(pilot, "END")


async def test_an_empty_report_says_so_on_each_page_and_n_starts_a_new_run(ended):
    async with ended(views.report(outcome="quiet", lanes=[], filings=[], merge_order=[], excluded=[])) as pilot:
        await until(pilot, "No lane ran. Excluded says why")
        for page, words in {"2": "No filings.", "3": "Nothing waits", "4": "No lane ran.", "5": "Every fleet"}.items():
            await pilot.press("enter", "d", "x", page)
            await until(pilot, words)
        await pilot.click("TabBar", offset=(3, 0))
        await until(pilot, "▸Lanes 0")
        await pilot.press("N")
        assert pilot.app.followed == [None, None]


async def test_an_empty_merge_order_waits_for_no_diff(ended):
    async with ended(views.report(merge_order=[]), (200, 50)) as pilot:
        await until(pilot, "▸Lanes")
        await pilot.press("3")
        await until(pilot, lambda: "Nothing waits" in (shown := screen_text(pilot.app)) and "Reading" not in shown)
