"""The manual's examples, run as they stand."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from app.cli import build_parser, public_commands
from engine.conduct.probing import ProbeOutput
from engine.config.documents import parse_json
from engine.lane.documents import Handoff
from tests.support.repos import commit, git
from tests.support.runs import Driver, configure, shell_fleet, verdicts

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(("tick", "verdict"), [("--all-items", "verified"), ("--no-items", "quiet")])
def test_the_fleet_in_a_dozen_lines(repo, tick, verdict):
    (script,), (table,) = blocks("docs/writing-a-fleet.md", "sh"), blocks("docs/writing-a-fleet.md", "toml")
    commit(repo, {"tools/changelog-fleet": script, "fleet-command.toml": table})
    fleet = Driver(repo).start()
    report = fleet.finish(lambda gate: fleet("gate", "answer", gate["id"], tick))
    assert verdicts(report) == {"changelog": verdict}
    assert [git(repo, "show", f"{it['ref']}:CHANGELOG.md") for it in report["merge_order"]] == (
        ["# Changelog"] if verdict == "verified" else []
    )


def test_the_contracts_sample_documents_are_valid():
    probe, _, record = blocks("docs/writing-a-fleet.md", "json")
    assert parse_json(ProbeOutput, probe, "It").depth == 6
    assert parse_json(Handoff, record, "It").status == "blocked"


def test_a_run_without_the_console(repo):
    configure(repo, {"a": shell_fleet()})
    path = f"{Path(os.environ['FLEET_COMMAND']).parent}:{os.environ['PATH']}"
    script = ["sh", "-ec", blocks("docs/running.md", "sh")[0]]
    done = subprocess.run(script, cwd=repo, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [run["outcome"] for run in Driver(repo).json("runs")] == ["partial"]


def commands_of(parser, words=()):
    groups = [action for action in parser._actions if isinstance(action.choices, dict)]
    if not groups:
        yield " ".join(words), {flag for action in parser._actions for flag in action.option_strings}
    for name, child in groups[0].choices.items() if groups else ():
        yield from commands_of(child, (*words, name))


def test_the_reference_names_every_command_and_flag():
    rows = (ROOT / "docs/commands.md").read_text().splitlines()
    for command, flags in commands_of(build_parser(public_commands())):
        said = " ".join(row for row in rows if re.match(rf"\| `{command}\b", row))
        missing = {flag for flag in flags - {"-h", "--help", "--json", "--as"} if flag not in said}
        assert (bool(said), missing) == (True, set()), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.parent == ROOT or f"(docs/{page.name})" in PAGES[0].read_text(), "the README lists every page"
