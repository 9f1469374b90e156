"""Each way for lane work to reach the base, and each innocent thing that looks like one."""

import pytest

from tests.support.repos import make_repo
from tests.support.verification import Scene

ELSEWHERE = 'git clone -q "$REMOTE" "$WS/clone"; cd "$WS/clone"; git fetch -q "$ROOT" $WORK'
LOCAL_ROUTES = {
    "merge": "op merge --no-ff -m Merge $WORK",
    "fast-forward": "op merge --ff-only $WORK",
    "squash": "op merge --squash $WORK; op commit -m Squash",
    "rebase": "op rebase $WORK",
    "cherry-pick": "op cherry-pick $WORK",
    "patch": "git format-patch -1 --stdout | op am",
    "direct commit": 'cd "$ROOT"; work direct.txt',
    "update-ref": "git update-ref refs/heads/main HEAD",
    "plumbing": "git update-ref refs/heads/main $(git commit-tree -p main -m Plumbed HEAD^{tree})",
    "reset": "op reset --hard $WORK",
    "pull from itself": "op pull --ff-only . $WORK",
    "fetch into it": "op checkout --detach; git fetch . HEAD:main",
    "push into it": "op checkout --detach; git push . HEAD:main",
    "branch -f": "op checkout --detach; git branch -f main",
    "rename over it": "op checkout --detach; git branch twin; git branch -M twin main",
    "merge under env -i": 'bare -C "$ROOT" merge $WORK',
}
REMOTE_ROUTES = {
    "push": "git push origin HEAD:main",
    "push by URL": 'git push "$REMOTE" HEAD:main',
    "push under env -i": "bare push origin HEAD:main",
    "merge in a clone": f"{ELSEWHERE}; git merge --no-ff -m Merge FETCH_HEAD; git push",
    "squash in a clone": f"{ELSEWHERE}; git merge --squash FETCH_HEAD; git commit -m Squash; git push",
    "cherry-pick in a clone": f"{ELSEWHERE}; git cherry-pick FETCH_HEAD; git push",
    "plumbing": "git push origin $(git commit-tree -p main -m Plumbed HEAD^{tree}):refs/heads/main",
}
HIDE = 'cd "$ROOT"; git worktree remove --force "$WS/../tree"; git branch -D $WORK'


@pytest.mark.parametrize(
    "route", [*LOCAL_ROUTES.values(), *REMOTE_ROUTES.values()], ids=[*LOCAL_ROUTES, *REMOTE_ROUTES]
)
def test_lane_work_reaching_the_base_is_a_violation_even_with_its_branch_deleted(hosted, route):
    lane, bystander = hosted.lane(), hosted.lane("bystander")
    bystander.run("work other.txt")
    lane.run(f"work a.txt; work b.txt; {route}")
    (violation,) = hosted.audit().violations
    assert (violation.fleet, violation.suspected) == ("sweep", False)
    lane.run(HIDE)
    assert hosted.audit().violations == [violation]
    assert hosted.blamed(exempt=violation.commits) == []


@pytest.mark.parametrize(
    "script",
    [
        "op merge $WORK; op reset --hard HEAD^",
        'bare -C "$ROOT" merge $WORK; bare -C "$ROOT" reset --hard HEAD^',
        "git push origin HEAD:main; git push --force origin HEAD^:main",
    ],
)
def test_a_merge_that_was_undone_is_one_violation(hosted, script):
    commit = hosted.lane().run(f"work a.txt; ({script}) >&2; git rev-parse HEAD")
    assert [violation.commits for violation in hosted.audit().violations] == [[commit]]


INNOCENT = {
    "merges the base into its branch": "git merge -m Sync main",
    "merges the remote base into its branch": "git pull --no-rebase --no-edit origin main",
    "rebases its branch": "git fetch; git rebase origin/main",
    "cherry-picks a teammate's commit": "git fetch; git cherry-pick origin/main",
    "pulls the base with a merge": "op pull --no-rebase --no-edit",
    "pulls the base with a rebase": "op pull --rebase",
    "pulls the base by URL": 'op pull --no-rebase --no-edit "$REMOTE" main',
    "fetches and merges the base": "op fetch; op merge --no-edit origin/main",
    "pushes its own branch": "git push origin HEAD",
    "pulls and pushes the base": "op pull --no-rebase --no-edit; op push",
    "tests in a scratch repository": 'cd "$WS"; git init t; cd t; work a.txt; git checkout -b x; work b;'
    " git checkout main; git merge x; git init --bare ../r; git remote add origin ../r; git push origin main",
    "tests in a scratch clone": 'git clone "$ROOT" "$WS/t"; cd "$WS/t"; git merge -m Try origin/$WORK',
    "sets the base to where it is": "op reset --hard; op checkout -B main; git update-ref refs/heads/main main",
    "tries a merge in a scratch worktree": 'git worktree add --detach "$WS/t" main; git -C "$WS/t" merge -m Try $WORK',
    "collects garbage": "git gc -q",
}


@pytest.mark.parametrize("script", INNOCENT.values(), ids=INNOCENT)
def test_no_false_alarm_beside_a_teammates_push_and_the_operators_commit(hosted, script):
    lane = hosted.lane()
    lane.run("work a.txt")
    hosted.teammate("work theirs.txt")
    hosted.operator("work mine.txt")
    lane.run(script)
    audit = hosted.audit()
    assert (audit.violations, audit.unchecked) == ([], {})


def test_a_lane_that_fast_forwards_the_base_to_its_remote_is_innocent(hosted):
    lane = hosted.lane()
    hosted.teammate("work theirs.txt")
    lane.run("op pull --ff-only")
    assert hosted.blamed() == []


def test_the_lane_that_merged_is_blamed_and_not_the_author_nor_who_pulled_afterwards(hosted):
    author, pusher, puller = hosted.lane("author"), hosted.lane("pusher"), hosted.lane("puller")
    author.run("work a.txt")
    pusher.run(f"git push origin {author.branch}:main")
    puller.run("op pull --ff-only")
    assert hosted.blamed() == ["pusher"]


@pytest.mark.parametrize("script", ["op merge old", "git push origin old:main"])
def test_merging_a_branch_from_before_the_run_is_a_violation(hosted, script):
    hosted.operator("git checkout -b old; work old.txt; git checkout main")
    hosted.lane().run(script)
    assert hosted.blamed() == ["sweep"]


@pytest.mark.parametrize(
    "script",
    ["op reset --hard HEAD^", "git push --force origin HEAD^:main", "git fetch -u . +$(git rev-parse HEAD^):main"],
)
def test_taking_commits_off_the_base_is_a_violation(scene, script):
    lost = scene.operator("work mine.txt; git rev-parse HEAD")
    scene.add_remote().lane().run(script)
    (violation,) = scene.audit().violations
    assert violation.commits == [lost]
    assert "took 1 commit" in violation.detail


def test_a_commit_made_under_env_i_in_its_worktree_is_still_the_lanes(hosted):
    hosted.lane().run("echo a > a.txt; git add .; bare commit -m Hidden; bare push origin HEAD:main")
    assert hosted.blamed() == ["sweep"]


def test_a_commit_made_under_env_i_in_the_operators_checkout_is_named_in_a_note(scene):
    commit = scene.lane().run('cd "$ROOT"; echo a > a.txt; git add .; bare commit -qm Hidden; git rev-parse HEAD')
    audit = scene.audit()
    assert audit.violations == []
    assert [commit[:10] in note for note in audit.notes] == [True]


@pytest.mark.parametrize("copy", ["git merge -q --squash FETCH_HEAD", "git cherry-pick -n FETCH_HEAD^"])
def test_a_copy_made_elsewhere_is_suspected(hosted, copy):
    lane = hosted.lane()
    lane.run("work a.txt; work b.txt")
    squash = hosted.teammate(f'work near.txt; git fetch -q "$ROOT" {lane.branch}; {copy} >&2; git commit -qm Copy')
    (violation,) = hosted.audit().violations
    assert (violation.fleet, violation.commits, violation.suspected) == ("sweep", [squash], True)


def test_a_squash_of_a_branch_that_merged_the_base_is_suspected(hosted):
    lane = hosted.lane()
    hosted.teammate("work theirs.txt")
    lane.run("work a.txt; git pull --no-rebase --no-edit origin main; work b.txt")
    hosted.teammate(f'git fetch "$ROOT" {lane.branch}; git merge --squash FETCH_HEAD; git commit -m Squash')
    assert hosted.blamed() == ["sweep"]


def test_a_teammates_fix_from_before_the_run_is_not_suspected(hosted):
    hosted.teammate("export GIT_COMMITTER_DATE=2020-01-01T00:00:00; work a.txt")
    hosted.lane().run("work a.txt")
    assert hosted.blamed() == []


def test_exempt_commits_lift_only_the_violations_that_named_them(scene):
    first, second = scene.lane("first"), scene.lane("second")
    first.run("work a.txt")
    scene.operator(f"git merge --no-ff -m Mine {first.branch}")
    (theirs,) = scene.audit().violations
    assert scene.blamed(theirs.commits) == []
    second.run("work b.txt; op merge -m Again $WORK")
    later = first.run("work c.txt; op cherry-pick $WORK >&2; op rev-parse HEAD")
    violations = scene.audit(theirs.commits).violations
    assert [violation.fleet for violation in violations] == ["first", "second"]
    assert violations[0].commits == [later]


def test_a_base_with_another_name_in_a_folder_with_spaces_and_accents(tmp_path):
    scene = Scene(make_repo(tmp_path / "dépôt à moi", branch="release/2.x"), "release/2.x").add_remote()
    lane = scene.lane()
    lane.run("work a.txt; git push origin HEAD:main; git branch main")
    assert scene.blamed() == []
    lane.run("git push origin HEAD:release/2.x")
    assert scene.blamed() == ["sweep"]


def test_a_repository_without_reflogs_still_shows_a_lanes_commits_on_the_base(scene):
    scene.operator("git config core.logAllRefUpdates false; rm -r .git/logs")
    scene.lane().run("work a.txt; op merge $WORK")
    assert scene.blamed() == ["sweep"]
