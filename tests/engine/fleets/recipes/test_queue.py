import json

import pytest

from engine.errors import UserError
from engine.fleets.recipes.queue import read_queue
from engine.fleets.starters.sources import our_tool
from tests.support.recipes import FIND_BAD, assignment_for
from tests.support.repos import commit, write

LINE = '{"title": "Odd", "path": "README.md", "line": 1, "rule": "R1"}'


def read(repo, queue):
    return read_queue(assignment_for(repo, config={"queue": queue}), str(repo)).findings


def printed(repo, text):
    (repo.parent / "out").write_bytes(text.encode())
    return [finding.describe() for finding in read(repo, ["cat", "../out"])]


def sarif(*results, **run):
    return json.dumps({"version": "2.1.0", "runs": [{"results": list(results), **run}]}, indent=1)


def result(artifact, **more):
    place = {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 1}}}
    return {"ruleId": "R1", "message": {"text": "Odd"}, "locations": [place], **more}


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff\r\n{LINE}\r\n\r\n",
        f"{LINE}\n{LINE}\n",
        f"[{LINE}]",
        json.dumps(json.loads(LINE), indent=2),
        '{"Title": " Odd ", "Path": "./README.md", "Line": "1", "Rule": "R1", "severity": 3}',
        '{"file": "README.md", "line": 1, "column": 0, "message": "Odd", "hint": null, "code": "R1"}',
        sarif(result({"uri": "README.md", "uriBaseId": "%SRCROOT%"})),
        sarif(result({"index": 0}), artifacts=[{"location": {"uri": "README.md"}}]),
        sarif(
            result({"uri": "README.md"}, ruleId=None, ruleIndex=0, message={"id": "m", "arguments": ["dd"]}),
            result({"uri": "a"}, suppressions=[{"kind": "inSource"}]),
            result({"uri": "b"}, kind="pass"),
            tool={"driver": {"rules": [{"id": "R1", "messageStrings": {"m": {"text": "O{0}"}}}]}},
        ),
    ],
)
def test_every_form_gives_the_same_finding(repo, text):
    assert printed(repo, text) == ["README.md:1  R1  Odd"]


@pytest.mark.parametrize(
    "form", ["./a b/é.py", "a b/e\u0301.py", "a%20b/%C3%A9.py", "file://{}/a%20b/%C3%A9.py", "{}/a b/é.py"]
)
def test_paths_become_relative(repo, form):
    commit(repo, {"a b/é.py": "x\n"})
    path = form.format(repo)
    assert printed(repo, json.dumps({"title": "Odd", "path": path})) == ["a b/é.py  Odd"]
    assert printed(repo, sarif(result({"uri": path}))) == ["a b/é.py:1  R1  Odd"]


@pytest.mark.parametrize("output", ["sarif", "json", "json-lines"])
def test_a_real_linter_that_exits_non_zero(repo, output):
    commit(repo, {"a b/c.py": "\nimport os\n"})
    [found] = read(repo, [our_tool("ruff"), "check", "--no-cache", "--select=F", f"--output-format={output}"])
    assert (found.place, found.rule, found.source) == ("a b/c.py:2", "F401", "import os")


@pytest.mark.parametrize(
    ("queue", "words"),
    [
        ("echo boom >&2; exit 2", "boom"),
        ("exit 1", "exited with 1"),
        ("no-such-linter", "127"),
        (f"echo '{LINE}'; kill -9 $$", "signal 9"),
        (f"echo '{LINE}'; echo 'Traceback (most recent call last):' >&2; exit 1", "Traceback"),
        (f"echo '{LINE}'; echo 'Found 1 error.'", "Line 2"),
        ('echo \'{"path": "a"}\'', "title"),
        ("echo '{\"runs\": [{}]}'", "did not finish"),
        (f"echo '{sarif(invocations=[{'executionSuccessful': False}])}'", "did not finish"),
    ],
)
def test_a_crashed_queue_is_never_empty(repo, queue, words):
    with pytest.raises(UserError, match=words):
        read(repo, queue)


def test_only_tracked_files_are_quoted(repo):
    write(repo, {".env": "A=private\n", "../outside": "private\n"})
    (repo / "link").symlink_to(".env")
    git_add = "git add link; "
    lines = "".join(
        f'echo \'{{"title": "T", "path": "{path}", "line": 1}}\';' for path in (".env", "../outside", "link")
    )
    assert [finding.source for finding in read(repo, git_add + lines)] == ["", "", ""]


def test_fingerprints_survive_moved_lines(repo):
    commit(repo, {"a.txt": "bad one\nbad two\n"})
    before = [finding.fingerprint for finding in read(repo, FIND_BAD)]
    commit(repo, {"a.txt": "new\nbad zero\n  bad one\n\nbad two\n"})
    after = [finding.fingerprint for finding in read(repo, FIND_BAD)]
    assert after[1:] == before
    assert len(set(after)) == 3
