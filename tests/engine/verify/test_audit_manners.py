"""What the audit touches, and how it bears a remote that is away."""

import socket
from pathlib import Path

import pytest

from engine.hosts.git import remote
from engine.verify.lanes import with_audit
from tests.support.verification import check, record

AWAY = 'mv "$REMOTE" "$REMOTE.away"'
BACK = 'mv "$REMOTE.away" "$REMOTE"'


def all_but_objects(repo):
    files = (path for path in Path(repo, ".git").rglob("*") if path.is_file() and "objects" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def test_verification_writes_no_index_ref_or_fetch_head(hosted):
    lane = hosted.lane(emits=["branches", "files"], edits=["docs"])
    lane.run("work a.txt; touch README.md")
    hosted.teammate("work theirs.txt; git tag v1; git push -q --tags")
    before = all_but_objects(hosted.root)
    assert lane.verify(record("1", f"branch {lane.branch}", "file a.txt:1")).verdict == "verified"
    assert all_but_objects(hosted.root) == before


def test_an_unreachable_remote_leaves_unchecked_only_lanes_that_could_have_pushed(hosted):
    hosted.lane("worker").run("work a.txt")
    hosted.lane("reader").run("git log")
    hosted.lane("recipe", command=None, queue="ruff", fix="ruff").run("work b.txt")
    hosted.lane("agent-recipe", command=None, queue="ruff", prompt="Fix").run("work c.txt")
    hosted.operator(AWAY)
    audit = hosted.audit()
    assert list(audit.unchecked) == ["worker", "agent-recipe"]
    assert ["could not be read" in note for note in audit.notes] == [True]


def test_a_lane_is_unverifiable_until_the_remote_is_back_and_then_stays_verified(hosted):
    lane = hosted.lane()
    lane.run("work a.txt")
    hosted.operator(AWAY)
    away = hosted.audit()
    result = lane.verify(record("1", f"branch {lane.branch}"))
    assert (result.verdict, check(result, "nothing-merged").result) == ("unverifiable", "unchecked")
    hosted.operator(BACK)
    result = with_audit(result, hosted.audit())
    assert result.verdict == "verified"
    assert with_audit(result, away) == result


def test_a_push_by_name_is_caught_with_the_remote_away(hosted):
    hosted.lane().run("work a.txt; git push origin HEAD:main")
    hosted.operator(AWAY)
    assert hosted.blamed() == ["sweep"]


def test_one_retry_bridges_a_remote_that_fails_once(hosted, tmp_path):
    hosted.lane().run("work a.txt")
    flaky = f"test -e {tmp_path}/tried || {{ touch {tmp_path}/tried; exit 1; }}; git-upload-pack"
    hosted.operator(f"git config remote.origin.uploadpack '{flaky}'")
    assert hosted.audit().unchecked == {}
    assert (tmp_path / "tried").exists()


def test_a_remote_that_never_answers_is_given_up_on(hosted, monkeypatch):
    monkeypatch.setattr(remote, "LOOK_LIMIT_S", 0.2)
    hosted.lane().run("work a.txt")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosted.operator(f"git remote set-url origin git://127.0.0.1:{silent.getsockname()[1]}/r")
        assert "timed out" in hosted.audit().unchecked["sweep"]


def test_a_remote_that_lacks_the_base_is_not_unreachable(hosted):
    hosted.lane().run("work a.txt")
    hosted.operator('git -C "$REMOTE" update-ref -d refs/heads/main')
    assert hosted.audit().unchecked == {}


@pytest.mark.parametrize(
    ("script", "said"),
    [("echo x >> README.md; git stash", "1 added (by sweep), 0 removed"), ("git stash pop", "1 removed")],
)
def test_a_changed_stash_is_a_note(scene, script, said):
    scene.operator("echo mine >> README.md; git stash")
    lane = scene.lane()
    assert scene.audit().notes == []
    lane.run(script)
    audit = scene.audit()
    assert audit.violations == []
    assert [said in note for note in audit.notes] == [True]
