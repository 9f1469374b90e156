import os
from pathlib import Path

from engine.hosts.agents.skills import install_skills
from tests.support.program import fleet_command, fleet_json
from tests.support.repos import write

MEMBER = "skills/fleet-command-member/SKILL.md"


def outcomes(*flags, **options):
    return [row["outcome"] for row in fleet_json("skills", "install", *flags, **options)]


def test_the_roles_go_to_each_installed_agent_once(tmp_path):
    write(tmp_path, {"claude": "#!/bin/sh\n", "opencode": "#!/bin/sh\n"})
    only_these = {"PATH": str(tmp_path)}
    assert outcomes(env=only_these) == ["installed"] * 4
    assert (Path.home() / ".claude" / MEMBER).read_text().startswith("---\nname: fleet-command-member\n")
    assert (Path.home() / ".config/opencode" / MEMBER).exists()
    assert outcomes(env=only_these) == ["unchanged"] * 4
    assert "--host" in fleet_command("skills", "install", env={"PATH": os.devnull}, code=1).stderr
    assert "Did you mean 'codex'" in fleet_command("skills", "install", "--host=Codex", code=2).stderr


def test_project_scope_is_the_repositorys_root(repo):
    (repo / "deep").mkdir()
    assert outcomes("--host=codex", "--scope=project", cwd=repo / "deep") == ["installed"] * 2
    assert (repo / ".agents" / MEMBER).exists()


def test_an_edited_file_is_replaced_only_by_force_and_then_kept():
    path = Path.home() / ".claude" / MEMBER
    write(Path.home() / ".claude", {MEMBER: "Mine."})
    assert str(path) in fleet_command("skills", "install", "--host=claude", code=1).stderr
    assert list(path.parents[1].iterdir()) == [path.parent]
    assert outcomes("--host=claude", "--force") == ["installed", "replaced"]
    path.write_text(edited := path.read_text().replace("Poll", "Always poll"))
    assert outcomes("--host=claude", "--force") == ["unchanged", "replaced"]
    assert [it.read_text() for it in sorted(path.parent.glob("*~"))] == ["Mine.", edited]


def test_an_unedited_copy_of_an_older_version_is_updated_even_with_crlf(tmp_path):
    source, copy = tmp_path / "role", tmp_path / "skills/role/SKILL.md"
    write(source, {"SKILL.md": "Old.\n"})
    install_skills([str(source)], [tmp_path / "skills"], force=False)
    copy.write_bytes(copy.read_bytes().replace(b"\n", b"\r\n"))
    write(source, {"SKILL.md": "New.\n"})
    assert install_skills([str(source)], [tmp_path / "skills"], force=False)[0].outcome == "updated"
    assert copy.read_text().startswith("New.\n")
