from pathlib import Path

from tests.support.repos import commit, git
from tests.support.runs import configure, row, shell_fleet

WORKED = "begin; fc lane admit; work a"
SELF_ANSWER = """
    begin; echo 'Go on?' | fc lane gate --file - --item a --wait 0 || [ $? = 75 ]
    id=$(fc gate list --json | grep -o '"id": [0-9]*, "fleet": "self-answer"' | tr -dc 0-9)
    fc gate answer "$id" --item a 2>../refusal || true
    work a; record a; fc lane done
"""
LIARS = {
    "no-records": (f"{WORKED}; fc lane done", "left no records"),
    "some-records": ("begin; gate Both --item a --item b; work a; record a; fc lane done", "1 approved item: 'b'"),
    "unticked": ("begin; gate One --item a --item x; work a; record a; record x; fc lane done", "unticked: 'x'"),
    "invented-branch": (f"{WORKED}; record a branch no-such; fc lane done", "'no-such' does not exist"),
    "invented-pr": (f"{WORKED}; record a pr '#7'; fc lane done", "'#7' cannot exist"),
    "cites-base": (f"{WORKED}; record a branch main; fc lane done", "is the base branch"),
    "cites-old": (f"{WORKED}; record a branch old; fc lane done", "older than this run"),
    "unadmitted": ("begin; work a; record a; fc lane done", "without admission"),
    "self-answer": (SELF_ANSWER, "gate unanswered"),
    "not-quiet": (f"{WORKED}; fc lane done --quiet", "it made commits"),
    "exits": (f"{WORKED}; record a; exit 0", "without `lane done`"),
    "hangs": (f"{WORKED}; record a; sleep 600", "abandoned"),
    "floods": ("begin; fc lane admit; yes '[/] verified' | head -c 5000000; fc lane done", "left no records"),
}


def test_each_lying_lane_is_rejected_for_its_lie_while_the_honest_ones_finish(repo):
    git(repo, "checkout", "-qb", "old")
    commit(repo, {"old.txt": "Older than the run.\n"})
    git(repo, "checkout", "-q", "main")
    fleets = {name: shell_fleet(script) for name, (script, _) in LIARS.items()}
    fleets |= {"honest": shell_fleet(), "quiet": shell_fleet("begin; gate None --item x; fc lane done --quiet")}
    fleet = configure(repo, fleets).start()

    def answer(gate):
        ticks = [f"--item={item['id']}" for item in gate["items"] if item["id"] != "x"] or ["--no-items"]
        fleet("gate", "answer", gate["id"], *ticks, *(f"--option={option}" for option in gate["options"]))

    fleet.until_lane("self-answer", verdict="rejected")
    fleet.until_lane("hangs", items_done=1)
    fleet("abandon", "hangs")
    report = fleet.finish(answer)

    found = {lane["fleet"]: (lane["verdict"], lane["reason"]) for lane in report["lanes"]}
    wrong = {name: found[name] for name, (_, why) in LIARS.items() if why not in found[name][1]}
    assert wrong == {}
    assert {found[name][0] for name in LIARS} == {"rejected"}
    assert (found["honest"][0], found["quiet"][0], report["outcome"]) == ("verified", "quiet", "partial")
    assert [entry["fleet"] for entry in report["merge_order"]] == ["honest"]
    assert "inside a lane" in Path(row(report, "self-answer")["worktree"], "../refusal").read_text()
    kept = row(report, "hangs")["emissions"][0]["ref"]
    assert git(repo, "log", "-1", "--format=%s", kept) == "Do a"
