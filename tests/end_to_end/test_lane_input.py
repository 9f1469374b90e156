"""What lanes hand us: as programs really save it, wrong, and too large."""

import json
from pathlib import Path

from tests.support.repos import write
from tests.support.runs import configure, row, shell_fleet, verdicts

RECORD = {"status": "blocked", "fleet": "A", "item": "$(x) 'q' -y\n|", "summary": "Kept.", "blocker": "None found."}
CALLS = {
    "windows": ("handoff", "\ufeff\r\n" + json.dumps(RECORD, indent=2).replace("\n", "\r\n") + "\r\n\r\n", 0, ""),
    "unknown-key": ("handoff", json.dumps(RECORD | {"sumary": "x"}), 2, "'summary'"),
    "no-blocker": ("handoff", json.dumps(RECORD | {"blocker": None}), 2, "needs a blocker"),
    "other-fleet": ("handoff", json.dumps(RECORD | {"fleet": "b"}), 2, "this lane is 'a'"),
    "cut-off": ("handoff", json.dumps(RECORD)[:30], 2, "line 1"),
    "listed": ("handoff", json.dumps([RECORD | {"item": 12}, RECORD | {"item": "c", "status": "Failed"}]), 0, ""),
    "one-filing": ("filing", '{"title": "One", "path": "README.md", "line": 1}', 0, ""),
    "one-bad-of-two": ("filing", '[{"title": "Lost"}, {"path": "x"}]', 2, "title"),
    "blank-gate": ("gate", "\n\n", 2, "no text"),
    "large-gate": ("gate", "x" * (2**20 + 1), 2, "limit of 1 MiB"),
}


def test_each_is_taken_whole_or_refused_with_its_cause(repo, tmp_path):
    write(tmp_path, {name: text for name, (_, text, _, _) in CALLS.items()})
    (tmp_path / "utf-16").write_bytes(json.dumps(RECORD).encode("utf-16"))
    files = {name: (call, tmp_path / name) for name, (call, *_) in CALLS.items()}
    files |= {"utf-16": ("handoff", tmp_path / "utf-16"), "endless": ("handoff", "/dev/zero")}
    tries = [
        f"code=0; (ulimit -v 1000000; fc lane {call} --file {path}) 2>../{name} || code=$?; echo $code >>../{name}"
        for name, (call, path) in files.items()
    ]
    lane = shell_fleet("\n".join(["begin", *tries, "fc lane done"]), emits=["filings"])
    report = configure(repo, {"a": lane}).start().finish()

    folder = Path(row(report, "a")["worktree"]).parent
    expected = {name: outcome for name, (_, _, *outcome) in CALLS.items()}
    for name, (code, cause) in (expected | {"utf-16": (2, "not UTF-8"), "endless": (2, "limit of 1 MiB")}).items():
        said = (folder / name).read_text()
        assert (int(said.split()[-1]), cause in said, "Traceback" in said) == (code, True, False), (name, said)
    assert verdicts(report) == {"a": "verified"}
    assert [record["item"] for record in row(report, "a")["records"]] == [RECORD["item"], "12", "c"]
    assert [filing["title"] for filing in report["filings"]] == ["One"]


def test_secrets_leave_prose_however_json_spells_them_and_names_stay_whole(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "postgres")
    monkeypatch.setenv("MY_TOKEN", 'sek"ret\n123456é')
    write(tmp_path, {"filing": json.dumps({"title": 'Found sek"ret\n123456é', "path": "db/postgres.py"})})
    lane = f"""
        begin; gate Go --item postgres; git checkout -qb fix-postgres; work postgres; record postgres
        fc lane filing --file {tmp_path}/filing; fc lane done
    """
    fleet = configure(repo, {"a": shell_fleet(lane)}).start()
    assert "has no gate" in fleet("gate", "answer", 10**20, "--no-items", code=1).stderr
    report = fleet.finish()
    assert verdicts(report) == {"a": "verified"}
    assert [(it["title"], it["path"]) for it in report["filings"]] == [("Found $MY_TOKEN", "db/postgres.py")]
