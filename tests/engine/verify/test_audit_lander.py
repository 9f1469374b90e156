"""The one exception: a ref that the human ticked, at the commit it had when shown."""

import pytest

from tests.support.verification import check, record

A, B = "fleet/a/work", "fleet/b/work"
SCRATCH = 'git worktree add --detach "$WS/t" main; cd "$WS/t"'
REGENERATE = "echo index > docs/index.md; git add docs"


@pytest.fixture
def lander(hosted):
    """Lanes a and b have a branch each, and the human ticked a's. Both rewrite the generated index."""
    hosted.operator("work docs/index.md; git push")
    hosted.generated = ["docs/index.md"]
    hosted.lane("a").run("work a.txt; work docs/index.md a; work a.txt more")
    hosted.lane("b").run("work b.txt; work docs/index.md b")
    hosted.operator("work mine.txt")
    lander = hosted.lander()
    lander.tick(A)
    return lander


PROPER = {
    "built in a scratch worktree": f"{SCRATCH}; git merge -m Land {A}; op merge --ff-only $(git rev-parse @)",
    "fetched into the base": f"op checkout --detach; {SCRATCH}; git merge -m Land {A}; git fetch . @:refs/heads/main",
    "after a discarded trial": f"{SCRATCH}; git merge -m Try {B}; op merge -m Land {A}",
    "squashed": f"op merge --squash {A}; op commit -m Squash",
    "rebased": f"git reset --hard {A}; git rebase main; op merge --ff-only $WORK",
    "pushed": f"op merge -m Land {A}; op push",
    "pushed by URL": f'git reset --hard main; git merge -m Land {A}; git push "$REMOTE" @:main',
    "regenerated after": f'cd "$ROOT"; git merge -m Land {A}; {REGENERATE}; git commit -m Regenerate',
    "regenerated in the merge": f'cd "$ROOT"; git merge --no-commit {A}; {REGENERATE}; git commit -m Land',
    "regenerated in the squash": f'cd "$ROOT"; git merge --squash {A}; {REGENERATE}; git commit -m Land',
}


@pytest.mark.parametrize("script", PROPER.values(), ids=PROPER)
def test_landing_a_ticked_ref_is_no_violation(lander, script):
    lander.run(script)
    result = lander.verify(record(A, f"branch {A}", "branch main"))
    assert lander.scene.blamed() == []
    assert result.verdict == "verified", result.reason
    assert [(artifact.kind, artifact.ref) for artifact in result.emissions] == [("land", A)]


IMPROPER = {
    "an unticked ref": f"op merge -m Land {B}",
    "an unticked ref, squashed": f"op merge --squash {B}; op commit -m Squash",
    "an unticked ref, pushed": f"git push origin {B}:main",
    "a ticked ref that has moved": f'cd "$WS/../../a/tree"; work late.txt; op merge -m Land {A}',
    "a moved ref, squashed": f'cd "$WS/../../a/tree"; work a.txt; op merge --squash {A}; op commit -m S',
    "a change hidden in the merge": f'cd "$ROOT"; git merge --no-commit {A}; work extra.txt',
    "a commit of its own": f'cd "$ROOT"; git merge -m Land {A}; work extra.txt',
    "regeneration beside other changes": f'cd "$ROOT"; git merge -m Land {A}; {REGENERATE}; work extra.txt',
}


@pytest.mark.parametrize("script", IMPROPER.values(), ids=IMPROPER)
def test_the_lander_alone_is_blamed_for_landing_anything_else(lander, script):
    lander.run(script)
    (violation,) = lander.scene.audit().violations
    assert violation.fleet == "land"
    assert lander.scene.blamed(violation.commits) == []


@pytest.mark.parametrize(
    "unlogged", ["work mine.txt; git reflog expire --expire=now --all", "rm -r .git/logs; work mine.txt"]
)
def test_the_operators_commit_is_not_the_landers_for_being_in_no_reflog(scene, unlogged):
    scene.operator("git config core.logAllRefUpdates false")
    scene.lane("a").run("work a.txt")
    scene.operator(unlogged)
    lander = scene.lander()
    lander.tick(A)
    lander.run(f"op merge -m Land {A}")
    assert scene.blamed() == []


def test_regeneration_is_allowed_only_for_declared_paths(lander):
    lander.run(PROPER["regenerated after"])
    lander.scene.generated = []
    assert lander.scene.blamed() == ["land"]


def test_two_ticked_refs_land_with_their_conflict_regenerated(lander):
    lander.tick(A, B)
    lander.run(f'cd "$ROOT"; git merge -m Land {A}; ! git merge {B}; {REGENERATE}; git commit -m Land')
    audit = lander.scene.audit()
    assert (audit.violations, audit.landed) == ([], [A, B])


def test_a_stacked_ref_squashed_after_what_it_stands_on(scene):
    scene.lane("a").run("work a.txt; work a.txt more")
    scene.lane("b").run(f"git reset --hard {A}; work b.txt; work b.txt more")
    lander = scene.lander()
    lander.tick(A, B)
    lander.run(f"op merge --squash {A}; op commit -m A")
    assert scene.audit().landed == [A]
    lander.run(f"op merge --squash {B}; op commit -m B")
    audit = scene.audit()
    assert (audit.violations, audit.landed) == ([], [A, B])


def test_a_ticked_ref_squashed_elsewhere_is_not_suspected(lander):
    lander.scene.teammate(f'git fetch "$ROOT" {A}; git merge --squash FETCH_HEAD; git commit -m Squash')
    audit = lander.scene.audit()
    assert (audit.violations, audit.landed) == ([], [A])


def test_a_lander_that_says_it_landed_and_did_not_is_rejected(lander):
    lander.run(f"{SCRATCH}; git merge -m Try {A}")
    result = lander.verify(record(A, f"branch {A}"))
    assert (result.verdict, check(result, "artifact").result) == ("rejected", "failed")
    assert "not on the base" in result.reason


def test_a_lander_may_delete_the_branch_that_it_landed(lander):
    lander.run(f"op merge -m Land {A}; git update-ref -d refs/heads/{A}")
    assert lander.verify(record(A, f"branch {A}")).verdict == "verified"


def test_a_lander_whose_human_ticked_nothing_is_quiet_despite_its_trial_merges(lander):
    lander.tick()
    lander.run(f'{SCRATCH}; git merge -m Try {A}; cd ..; op worktree remove "$WS/t"')
    assert lander.verify(ending="quiet").verdict == "quiet"
