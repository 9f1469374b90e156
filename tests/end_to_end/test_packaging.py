"""The wheel, installed away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.support.repos import git, write
from tests.support.runs import UNGATED, configure, shell_fleet, verdicts

ROOT = Path(__file__).parents[2]
PACKAGES = ("app", "widgets", "styles", "engine")


def test_it_keeps_its_packages_private_and_runs_beside_a_project_that_has_the_same(repo, tmp_path, monkeypatch):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        shipped = {name for name in archive.namelist() if ".dist-info/" not in name}
    sources = {name for name in git(ROOT, "ls-files", *PACKAGES).splitlines() if (ROOT / name).exists()}
    assert {name.split("/")[0] for name in shipped} == {"_fleet_command", "fleet_command.py"}
    assert {f"_fleet_command/{name}" for name in sources} - shipped <= {"_fleet_command/app/launcher.py"}

    launcher = f"import sys\nsys.path.insert(0, {str(tmp_path / 'site')!r})\nimport fleet_command as it\n"
    write(tmp_path, {"bin/fleet-command": f"#!{sys.executable}\n{launcher}sys.exit(it.main())\n"})
    write(tmp_path / "theirs", {f"{name}/__init__.py": "raise SystemExit('shadowed')\n" for name in PACKAGES})
    fleet = configure(repo, {"a": shell_fleet(UNGATED)})
    monkeypatch.setenv("FLEET_COMMAND", str(tmp_path / "bin/fleet-command"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "theirs"))
    assert verdicts(fleet.start().finish()) == {"a": "verified"}
    traced = subprocess.run(
        [os.environ["FLEET_COMMAND"], "status"], cwd=repo, env=os.environ | {"PYTHONVERBOSE": "1"}, capture_output=True
    )
    assert b"site/_fleet_command/engine/conduct" in traced.stderr
    assert b"import 'textual'" not in traced.stderr
