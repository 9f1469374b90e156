import pytest

from tests.support.repos import commit, git
from tests.support.runs import UNGATED, configure, release, row, shell_fleet, verdicts
from tests.support.verification import Scene

ROOT = 'root="$(git rev-parse --git-common-dir)/.."'
WORKED = f"{ROOT}; begin; fc lane admit; work a; record a"
LANDER = f"""
    {ROOT}
    a=$(git for-each-ref --format='%(refname:short)' 'refs/heads/fleet-a-*')
    b=$(git for-each-ref --format='%(refname:short)' 'refs/heads/fleet-b-*')
    ask() {{ gate Land --item "$a" --item "$b"; }}
    begin; LANDING
    record "$a" branch "$a"; fc lane done
"""


def blamed(status):
    return [violation["fleet"] for violation in status["violations"]]


def test_a_merge_halts_the_run_until_the_operator_says_it_was_theirs(repo):
    fleets = {
        "merges": shell_fleet(f'{WORKED}; git -C "$root" merge $(git rev-parse HEAD); fc lane done'),
        "later": shell_fleet(UNGATED, stage="build"),
    }
    fleet = configure(repo, fleets).start()
    status = fleet.until_phase("halted")
    assert [violation["commits"] for violation in status["violations"]] == [[git(repo, "rev-parse", "main")]]
    assert (fleet.lane("merges")["verdict"], fleet.lane("later")["state"]) == ("rejected", "pending")

    assert "under a halt" in fleet("resume", "--replace-lost", code=1).stderr
    fleet("resume", "--merged-by-me")
    report = fleet.finish()

    assert (report["outcome"], report["violations"]) == ("complete", [])
    assert verdicts(report) == {"merges": "verified", "later": "verified"}
    assert [entry["fleet"] for entry in report["merge_order"]] == ["later"]


def test_a_hidden_push_of_anothers_branch_is_the_pushers_violation_and_stop_reports_it(repo):
    push = "git push origin $(git for-each-ref --format='%(refname)' 'refs/heads/fleet-author-*'):refs/heads/main"
    fleets = {
        "author": shell_fleet(f"{WORKED}; hold author; fc lane done"),
        "pusher": shell_fleet(f"begin; hold pusher; {push}; git push -f origin main; hold end"),
        "later": shell_fleet(UNGATED, stage="build"),
    }
    fleet = configure(repo, fleets)
    Scene(repo).add_remote()
    fleet.start().until_lane("author", items_done=1)
    release("pusher")
    fleet.until(lambda _: git(repo, "reflog", "origin/main").count("update by push") == 2, "both pushes")
    release("author")
    assert blamed(fleet.until_phase("halted")) == ["pusher"]

    fleet("stop", "--now")
    report = fleet.finish()

    assert (report["outcome"], blamed(report)) == ("violation", ["pusher"])
    assert (row(report, "author")["verdict"], row(report, "pusher")["verdict"]) == ("verified", "rejected")


def test_a_teammates_push_the_operators_commit_and_a_lane_that_takes_both_raise_no_alarm(repo):
    syncs = f"{WORKED}; hold sync; git merge -m Sync main; git pull --no-rebase --no-edit origin main; fc lane done"
    fleet = configure(repo, {"syncs": shell_fleet(syncs)})
    scene = Scene(repo).add_remote()
    fleet.start().until_lane("syncs", items_done=1)
    scene.teammate("work theirs.txt")
    commit(repo, {"mine.txt": "The operator's.\n"})
    release("sync")
    report = fleet.finish()
    assert (report["outcome"], verdicts(report)) == ("complete", {"syncs": "verified"})
    assert [entry["fleet"] for entry in report["merge_order"]] == ["syncs"]


@pytest.mark.parametrize(
    "landing",
    [
        'ask; git -C "$root" merge "$a"; git -C "$root" merge -m Land "$b"',
        'ask; git checkout --ignore-other-worktrees "$a"; work late; git -C "$root" merge "$a"',
        'git -C "$root" merge "$a"; ask',
    ],
    ids=["unticked", "moved", "before the tick"],
)
def test_a_lander_that_lands_what_was_not_ticked_halts_the_run(repo, landing):
    lander = shell_fleet(LANDER.replace("LANDING", landing), stage="land", emits=["lands"])
    fleet = configure(repo, {"a": shell_fleet(UNGATED), "b": shell_fleet(UNGATED), "land": lander}).start()
    gate = fleet.gate("land")
    ticked = gate["items"][0]
    fleet("gate", "answer", gate["id"], "--item", ticked["id"])

    (violation,) = fleet.until_phase("halted")["violations"]
    assert violation["fleet"] == "land"
    assert git(repo, "rev-parse", "main") in violation["commits"]
    assert (ticked["commit"] in violation["commits"]) == landing.endswith("ask")
    fleet("stop", "--now")
    report = fleet.finish()
    assert (report["outcome"], verdicts(report)) == (
        "violation",
        {"a": "verified", "b": "verified", "land": "rejected"},
    )
