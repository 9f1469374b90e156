import os

from engine.hosts.git.lane_work import lane_patch
from tests.support.repos import commit, git, write


def test_a_lanes_patch_holds_all_of_its_work_and_no_one_elses_and_writes_no_index(repo, tmp_path):
    base, own, item, other = git(repo, "rev-parse", "HEAD"), tmp_path / "lane", tmp_path / "more/1", tmp_path / "lane2"
    for branch, folder in {"p-work": own, "p-item": item, "q-work": other}.items():
        git(repo, "worktree", "add", "-q", "-b", branch, folder)
        commit(folder, {f"{branch}.txt": f"on {branch}\n"})
        write(folder, {"README.md": f"edited in {folder.name}\n"})
    write(own, {"new é.txt": "untracked\n", "binary": "\0", ".gitignore": ".env\n", ".env": "hidden"})
    (own / "link").symlink_to(own / ".env")
    os.utime(own / "p-work.txt", (1, 1))  # `git diff` would refresh the index for this
    indexes = {path: path.stat().st_mtime_ns for path in repo.glob(".git/**/index")}

    patch = lane_patch(str(repo), base, "p-", [str(own), str(item.parent)])

    added = {line[1:] for line in patch.splitlines() if line.startswith("+") and not line.startswith("+++")}
    assert added == {"on p-work", "on p-item", "edited in lane", "edited in 1", "untracked", ".env"}
    assert patch.count("Not shown") == 2
    assert indexes == {path: path.stat().st_mtime_ns for path in indexes}


def test_a_lane_with_no_work_says_so(repo, tmp_path):
    assert lane_patch(str(repo), "HEAD", "p-", [str(tmp_path / "gone")]) == "It has changed nothing."
