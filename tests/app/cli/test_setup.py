import shutil
import subprocess
from pathlib import Path

import pytest

from engine.config.load import load_config
from engine.config.starter import suggestions
from engine.errors import UserError
from engine.hosts.programs import require, versions
from tests.support.program import fleet_command, fleet_json
from tests.support.repos import git, write


def test_init_writes_the_defaults_at_the_root_and_never_overwrites(repo):
    write(repo, {"uv.lock": "", "tests/test_a.py": ""})
    defaults = load_config(str(repo))
    assert fleet_json("init", cwd=repo / "tests")["check"] == "uv run pytest -q"
    written = load_config(str(repo))
    assert (written.fleets, written.budget, written.repo.setup) == (defaults.fleets, defaults.budget, "uv sync")
    write(repo, {"fleet-command.toml": "mine ="})
    assert "exists already" in fleet_command("init", cwd=repo, code=1).stderr
    assert (repo / "fleet-command.toml").read_text() == "mine ="


@pytest.mark.parametrize(
    ("files", "suggested"),
    [
        ({"pyproject.toml": ""}, {}),
        ({"pyproject.toml": "", "tests/unit/test_a.py": ""}, {"check": "python3 -m pytest -q"}),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}'}, {}),
        ({"package.json": "{"}, {}),
        (
            {"package.json": '{"scripts": {"test": "x"}}', "package-lock.json": ""},
            {"check": "npm test", "setup": "npm ci"},
        ),
        ({"Cargo.toml": ""}, {"check": "cargo test"}),
        ({"go.mod": "", "Makefile": "test: build\n"}, {"check": "make test"}),
    ],
)
def test_check_and_setup_are_suggested_from_what_the_repository_holds(tmp_path, files, suggested):
    write(tmp_path, files)
    assert suggestions(tmp_path) == suggested


@pytest.fixture
def only_git(tmp_path, monkeypatch):
    """A PATH that holds git and a package manager's name."""
    folder = tmp_path / "bin"
    write(folder, {"dnf": "#!/bin/sh\n"})
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def test_a_missing_or_old_program_is_refused_with_the_command_that_installs_it(only_git):
    with pytest.raises(UserError, match=r"tmux is not installed.\nInstall it: sudo dnf install tmux"):
        require("tmux")
    assert versions(["git", "tmux", "git"]) == [f"git {require('git')} ({only_git}/git)"]
    write(only_git, {"tmux": "#!/bin/sh\necho tmux 3.1c\n"})
    with pytest.raises(UserError, match=r"tmux 3.1c is too old; 3.2 or newer"):
        require("tmux")


def health(folder, code):
    return {check["name"]: check["health"] for check in fleet_json("doctor", cwd=folder, code=code)["checks"]}


def test_doctor_passes_a_ready_machine_in_or_out_of_a_repository(repo, tmp_path):
    found = health(repo, 0)
    assert {found[name] for name in ("git", "tmux", "state", "repository", "identity", "configuration")} == {"ok"}
    assert git(repo, "status", "--porcelain") == ""
    assert health(tmp_path, 0)["repository"] == "note"


def test_doctor_names_a_copy_entry_that_matches_nothing(repo):
    write(repo, {"fleet-command.toml": "[repo]\ncopy = ['.env', '[a]', '*.local', '.evn']", ".env": "", "[a]": ""})
    notes = [
        check["detail"].split()[0] for check in fleet_json("doctor", cwd=repo)["checks"] if check["name"] == "copy"
    ]
    assert notes == ["*.local", ".evn"]


def test_doctor_names_every_problem_at_once(repo, only_git, monkeypatch):
    write(repo, {"fleet-command.toml": "[repo]\nbase = 'nope'\n[fleets.lint]\nprompt = 'p'\nbackend = 'codex'"})
    write(Path.home(), {".gitconfig": "[user]\nuseConfigOnly = true\n"})
    monkeypatch.setenv("FLEET_COMMAND_HOME", str(repo / "README.md"))
    problems = [name for name, found in health(repo, 1).items() if found == "problem"]
    assert problems == ["tmux", "state", "repository", "identity", "codex"]
    write(repo, {"fleet-command.toml": "[budgit]"})
    assert "Did you mean 'budget'?" in fleet_command("doctor", cwd=repo, code=1).stdout


def test_completion_offers_commands_and_their_flags(tmp_path):
    write(tmp_path, {"complete.bash": fleet_command("completion", "bash").stdout})
    ask = "source complete.bash; COMP_WORDS=(fleet-command dismiss --u); COMP_CWORD=2; _shtab_fleet_command"
    offered = subprocess.check_output(["bash", "-c", ask + '; echo "${COMPREPLY[@]}"'], cwd=tmp_path, text=True)
    assert offered.split() == ["--undo"]
