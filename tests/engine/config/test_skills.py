import json
import os
from pathlib import Path

import pytest

from engine.config.load import load_config
from engine.config.model import AgentSettings, Fleet
from engine.config.skills import find_skill, why_missing
from tests.support.repos import write

SKILL = """\
# Tidy

| `--elsewhere` | Another table |

## Flags

| Flag | Effect |
| --- | --- |
| `--concurrency <n>` | How many at once, unlike `--serial` |

There is no `--report-only`.

## Process

| `--later` | Another table |
"""
MANIFEST = "cli:\n  args:\n    - name: path\n    - name: --report-only\n      description: Only look\n"
TIDY = Fleet(name="tidy", skill="tidy")


def test_flags_are_the_union_of_the_table_and_the_manifest_and_never_the_prose(tmp_path):
    write(tmp_path, {".claude/skills/tidy/SKILL.md": "\ufeff" + SKILL.replace("\n", "\r\n")})
    assert find_skill(TIDY, str(tmp_path)).flags == {"--concurrency": "How many at once, unlike `--serial`"}
    write(tmp_path, {".claude/skills/tidy/skill.yaml": MANIFEST})
    assert list(find_skill(TIDY, str(tmp_path)).flags) == ["--concurrency", "--report-only"]


@pytest.mark.parametrize("folder", [".claude/skills", ".agents/skills", ".codex/skills"])
def test_a_skill_in_the_home_folder_is_found_unless_the_project_has_its_own(tmp_path, folder):
    write(Path.home(), {f"{folder}/tidy/SKILL.md": SKILL})
    assert find_skill(TIDY, str(tmp_path)).path == str(Path.home() / folder / "tidy/SKILL.md")
    write(tmp_path, {f"agents/skills/{host}/tidy/SKILL.md": SKILL for host in ("claude-code", "codex")})
    on_codex = TIDY.model_copy(update={"agent": AgentSettings(backend="codex")})
    assert find_skill(on_codex, str(tmp_path)).path == str(tmp_path / "agents/skills/codex/tidy/SKILL.md")


def test_a_slash_command_leads_to_the_skill_that_it_points_at(tmp_path):
    write(tmp_path, {"my package/tidy/SKILL.md": SKILL})
    path = tmp_path / "my package/tidy/SKILL.md"
    write(Path.home(), {".claude/commands/harness/tidy.md": f"<execution_context>\n@{path}\n</execution_context>\n"})
    assert find_skill(TIDY, str(tmp_path / "project")).path == str(path)


def test_only_enabled_plugins_count(tmp_path, monkeypatch):
    listed = [{"installPath": str(tmp_path / "off"), "enabled": False}, {"installPath": str(tmp_path / "on")}]
    write(tmp_path, {f"{plugin}/skills/tidy/SKILL.md": SKILL for plugin in ("on", "off")})
    write(tmp_path, {"bin/claude": f"#!/bin/sh\necho '{json.dumps(listed)}'\n"})
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert find_skill(TIDY, str(tmp_path)).path == str(tmp_path / "on/skills/tidy/SKILL.md")


def test_a_skill_without_concurrency_cannot_be_conducted(tmp_path):
    assert "not installed" in why_missing(TIDY, find_skill(TIDY, str(tmp_path)))
    write(tmp_path, {".agents/skills/tidy/SKILL.md": "Mentions --concurrency."})
    assert "takes no --concurrency" in why_missing(TIDY, find_skill(TIDY, str(tmp_path)))
    write(tmp_path, {".agents/skills/tidy/SKILL.md": SKILL})
    assert why_missing(TIDY, find_skill(TIDY, str(tmp_path))) is None


def test_the_roster_is_the_harness_family_if_any_of_it_is_installed(tmp_path):
    for name in ("bug-fleet", "craft-fleet", "ideate-fleet", "perf-fleet"):
        write(tmp_path / "agents/skills/claude-code" / name, {"SKILL.md": SKILL, "skill.yaml": MANIFEST})
    fleets = load_config(str(tmp_path)).fleets
    assert (len(fleets), fleets[0].name, fleets[-1].name) == (13, "cicd-fleet", "pr-fleet")
    assert [fleet.name for fleet in fleets if fleet.report_only] == ["bug-fleet"]


def test_a_users_own_skill_has_a_probe_if_its_flags_say_so(tmp_path):
    write(tmp_path, {f"skills/{name}/SKILL.md": SKILL for name in ("with", "without", "craft-fleet")})
    write(tmp_path, {f"skills/{name}/skill.yaml": MANIFEST for name in ("with", "craft-fleet")})
    skills = ["skills/with/SKILL.md", "skills/with", "skills/without/SKILL.md", "skills/craft-fleet/SKILL.md"]
    write(tmp_path, {"fleet-command.toml": "".join(f"[fleets.f{n}]\nskill = '{s}'\n" for n, s in enumerate(skills))})
    assert [fleet.report_only for fleet in load_config(str(tmp_path)).fleets] == [True, True, False, False]
