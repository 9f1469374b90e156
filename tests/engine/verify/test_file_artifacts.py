"""Files as artifacts."""

from pathlib import Path

import pytest

from tests.support.verification import check, record


@pytest.fixture
def lane(scene):
    return scene.lane(emits=["files"])


@pytest.mark.parametrize(
    ("script", "ref", "name"),
    [
        ("mkdir docs; echo ideas > 'docs/é x.md'", "docs/é x.md", "docs/é x.md"),
        ("echo ideas > README.md", "README.md:1", "README.md"),
        ('echo ideas > "$WS/ranked.md"', "{workspace}/ranked.md", "ranked.md"),
        ('echo ideas > "$WS/ranked.md"', "../workspace/ranked.md", "../workspace/ranked.md"),
        ("work docs/a.md ideas; git checkout --detach main", "docs/a.md", "docs/a.md"),
    ],
)
def test_a_file_of_its_own_is_copied_into_the_lanes_folder(lane, script, ref, name):
    lane.run(script)
    result = lane.verify(record("1", f"file {ref.format(workspace=lane.workspace)}"))
    (file,) = [artifact for artifact in result.emissions if artifact.kind == "file"]
    assert (result.verdict, file.ref) == ("verified", name)
    assert Path(file.copy_path).read_text() == "ideas\n"
    assert Path(file.copy_path).resolve().is_relative_to(lane.folder / "files")


@pytest.mark.parametrize(
    ("script", "ref"),
    [
        ("", "README.md"),
        ('cp README.md "$WS/copy.md"', "copy.md"),
        ("touch empty.md", "empty.md"),
        ("mkdir folder", "folder"),
        ("mkfifo pipe", "pipe"),
        ('echo mine > "$ROOT/notes.md"', "{root}/notes.md"),
        ('echo mine > "$ROOT/notes.md"; ln -s "$ROOT/notes.md" link.md', "link.md"),
    ],
)
def test_what_is_the_bases_own_or_outside_its_folders_is_no_artifact(lane, script, ref):
    lane.run(script)
    result = lane.verify(record("1", f"file {ref.format(root=lane.scene.root)}"))
    assert (result.verdict, result.reason, result.emissions) == ("rejected", "Found no file of its own.", [])
    assert check(result, "references").result == "passed"


def test_a_checkout_with_other_line_ends_is_still_the_bases_own(scene):
    scene.operator("work .gitattributes '*.md text eol=crlf'")
    lane = scene.lane(emits=["files"])
    assert b"\r\n" in (lane.worktree / "README.md").read_bytes()
    assert lane.verify(record("1", "file README.md")).emissions == []


def test_uncommitted_files_in_its_declared_regions_are_found_without_being_cited(scene):
    lane = scene.lane(emits=["files"], edits=["docs/ideation/"])
    lane.run("mkdir -p docs/ideation; echo ideas > docs/ideation/list.md; echo noise > setup.log")
    result = lane.verify(record("1", "note See the shortlist"))
    assert (result.verdict, [artifact.ref for artifact in result.emissions]) == ("verified", ["docs/ideation/list.md"])


def test_a_file_is_not_the_artifact_of_a_fleet_that_emits_branches(scene):
    lane = scene.lane()
    lane.run("echo fix > a.txt")
    assert lane.verify(record("1", "file a.txt")).verdict == "rejected"


@pytest.mark.parametrize(("folder", "kept"), [("ideas/", ["ideas/a.md"]), (".", [])])
def test_a_cited_folder_stands_for_its_uncommitted_files_unless_it_is_the_whole_worktree(lane, folder, kept):
    lane.run("mkdir ideas; echo Idea > ideas/a.md; echo Left by setup > local.env")
    assert [artifact.ref for artifact in lane.verify(record("1", f"file {folder}")).emissions] == kept
