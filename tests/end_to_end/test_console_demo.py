"""The installed program in real tmux."""

import json
import os
import re
import signal
import subprocess
import sys

from tests.support import tour
from tests.support.program import fleet_json
from tests.support.repos import commit, git
from tests.support.runs import configure, shell_fleet
from tests.support.terminal import Terminal


def console(*args, cwd, **options):
    return Terminal(os.environ["FLEET_COMMAND"], *args, cwd=cwd, **options)


def test_the_demo_by_keyboard_alone_from_probes_to_an_exported_report(tmp_path):
    sample = tmp_path / "sample"
    with console("demo", "--path", sample, cwd=tmp_path) as terminal:
        tour.authorize(terminal)
        terminal.wait_for(tour.ROUND_OPEN)
        base = git(sample, "rev-parse", "main")
        terminal.press("q")
        code, left = terminal.wait_for_exit()
    assert code == 0
    assert f"Run 1 goes on. Come back to it with:\n  cd {sample} && " in left

    with console(cwd=sample) as terminal:
        tour.answer_every_round(terminal)
        terminal.wait_for(r"lint +2 +✓ verified", r"land +6 +✓ verified")
        terminal.press("2")
        terminal.wait_for(r"▸Filings \d")
        terminal.press("e")
        terminal.wait_for("Export run 1")
        terminal.press("j")
        terminal.wait_for("Save as JSON")
        terminal.type(str(tmp_path / "report.json"))
        terminal.press("Enter")
        terminal.wait_for("Exported to")
        terminal.resize(200, 50)
        terminal.wait_for(r"new +\S.* \w[\w-]* \+ \w[\w-]* ")
        terminal.press("q")
        assert "Run 1 has ended" in terminal.wait_for_exit()[1]

    report = json.loads((tmp_path / "report.json").read_text())
    assert report == fleet_json("report", cwd=sample)
    assert {lane["verdict"] for lane in report["lanes"]} == {"verified"}
    assert any(len(filing["raised_by"]) > 1 for filing in report["filings"])
    assert any("ci-trust" in line and "Default taken" in line for line in report["assumptions"])
    branch = next(
        each for lane in report["lanes"] if lane["fleet"] == "lint" for each in lane["emissions"] if each["commit"]
    )
    assert branch["commit"] in git(sample, "rev-list", f"{base}..main").split()
    assert git(sample, "status", "--porcelain") == ""


def test_a_bad_configuration_leaves_one_clear_error_and_its_exit_code(repo):
    commit(repo, {"fleet-command.toml": "[budget]\nslotz = 2\n"})
    with console(cwd=repo) as terminal:
        code, left = terminal.wait_for_exit()
    assert code == 2
    assert left.startswith("fleet-command: ") and left.count("fleet-command: ") == 1
    assert "slotz" in left and "'slots'" in left


def test_with_no_fleet_installed_the_console_says_so_and_fails(repo):
    configure(repo, {"ghost": {"command": ["no-such-fleet-program"], "report_only": True}})
    with console(cwd=repo) as terminal:
        terminal.wait_for("The run has ended", "No fleet is installed", "ghost: ")
        terminal.press("q")
        code, left = terminal.wait_for_exit()
    assert code == 1
    assert "No fleet is installed" in left


def test_a_killed_conductor_shows_and_one_key_resumes_it_and_a_dry_run_says_where_it_stopped(repo):
    operator = configure(repo, {"one": shell_fleet()})
    with console("run", "--dry-run", cwd=repo, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for("a authorize")
        assert not re.search(r"[34]8;[25];", terminal.ansi())
        killed = operator.status()["conductor_pid"]
        os.kill(killed, signal.SIGKILL)
        terminal.wait_for("The conductor is not running", timeout=20)  # sooner than the look for a lost ring
        terminal.press("R")
        terminal.wait_for(r"(?s)\A(?!.*is not running).*a authorize")
        assert operator.status()["conductor_pid"] not in (None, killed)
        tour.authorize(terminal)
        terminal.wait_for("Dry run 1 stopped after the plan was authorized")
        terminal.press("N")
        terminal.wait_for("a authorize")
        terminal.press("S", "y")
        terminal.wait_for("Run 2 was stopped before authorization")
        terminal.press("P")
        terminal.wait_for(r"2 .* no report", r"1 .* no report")
        terminal.press("q")
        assert terminal.wait_for_exit()[0] == 0


def test_what_was_said_just_before_quitting_is_not_lost(repo):
    operator = configure(repo, {"one": shell_fleet()})
    with console(cwd=repo) as terminal:
        terminal.wait_for("a authorize")
        terminal.press("a")
        terminal.wait_for("Authorize this plan")
        terminal.press("y", "q")
        assert "Run 1 goes on" in terminal.wait_for_exit()[1]
    assert operator.status()["phase"] == "dispatch"


def test_the_first_frame_waits_for_no_heavy_package():
    look = "import sys, app.console; print(*{'pydantic', 'networkx', 'git', 'libtmux'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", look], capture_output=True, text=True, check=True).stdout == "\n"


def test_an_emoji_that_the_terminal_measures_otherwise_does_not_shift_its_row(repo):
    configure(repo, {"a❤️b": shell_fleet(), "plain": shell_fleet()})
    with console(cwd=repo) as terminal:
        rows = terminal.wait_for("a authorize", "wave 2").splitlines()
    with_emoji, plain = (next(row for row in rows if f"✓ {start}" in row) for start in ("a❤️", "plain"))
    assert len(with_emoji.partition("wave 2")[0].replace("\ufe0f", "")) == plain.index("wave 2")
