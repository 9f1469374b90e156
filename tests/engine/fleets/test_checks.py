import json
import sys

import pytest

from engine.config.model import RepoSettings
from engine.fleets.project_check import failing_tests, run_check
from engine.hosts.process import Finished
from tests.support.landing import assignment
from tests.support.program import fleet_command
from tests.support.repos import commit, git, write


def probe(repo, **settings):
    """As the conductor does it: through the program, in a bare worktree."""
    worktree, file = repo.parent / "probe", repo.parent / "assignment.json"
    git(repo, "worktree", "add", "-q", "--detach", worktree)
    file.write_text(assignment(repo, **settings).model_dump_json())
    return json.loads(fleet_command("checks", "--report-only", cwd=worktree, env={"FLEET_COMMAND_PROBE": file}).stdout)


def test_with_no_ci_and_no_check_it_is_missing(repo):
    assert probe(repo)["missing"] == "No remote is on GitHub, and there is no `check` under [repo]"


def test_a_green_check_is_empty_after_setup_and_copy(repo):
    write(repo, {".env": "KEY=1"})
    found = probe(repo, check="test -e built", setup="cp .env built", copy=[".env"])
    assert (found["depth"], found["unavailable"], found["note"]) == (0, [], "`test -e built` passed")
    assert not (repo / "built").exists()


def test_a_red_check_is_one_piece_of_work_that_names_its_tests(repo):
    tests = "import pytest\ndef test_ok(): pass\n@pytest.mark.parametrize('n', [1, 2])\ndef test_sum(n): assert 0\n"
    commit(repo, {"test_it.py": tests + "def test_tax(): assert 0\n"})
    found = probe(repo, check=f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -q --color=yes")
    assert found["depth"] == 1
    assert found["items"][0]["title"].endswith("is red on main: test_it.py::test_sum, test_it.py::test_tax")


def test_paths_in_the_output_are_relative_to_the_worktree(repo):
    (repo.parent / "link").symlink_to(repo)
    finished = run_check(RepoSettings(check='echo "$PWD/a.py:1"; echo "$(pwd -P)/b.py" >&2'), str(repo.parent / "link"))
    assert (finished.stdout, finished.stderr) == ("a.py:1\n", "b.py\n")


def test_a_failed_setup_is_unavailable_and_keeps_secrets(repo, monkeypatch):
    monkeypatch.setenv("NPM_TOKEN", "hunter2hunter2")
    found = probe(repo, check="true", setup="echo refused $NPM_TOKEN; exit 1")
    assert found["depth"] == 0 and found["unavailable"][0].endswith("refused $NPM_TOKEN")


@pytest.mark.parametrize(
    ("output", "names"),
    [
        ("FAIL: test_tax (tests.Cart.test_tax)\r\nFAILED (failures=1)\r\n", ["test_tax (tests.Cart.test_tax)"]),
        ("ERROR tests/test_a.py - ImportError\nERROR something else", ["tests/test_a.py"]),
        ("--- FAIL: TestTax (0.00s)\nFAIL\tshop\t0.1s", ["TestTax"]),
        ("test cart::tax ... FAILED\ntest cart::sum ... ok", ["cart::tax"]),
        (" FAIL  src/cart.test.ts > tax\nFAIL src/sum.test.js", ["src/cart.test.ts", "src/sum.test.js"]),
        ("ok 1 - sum\nnot ok 2 - adds tax\nnot ok 3 - later # TODO", ["adds tax"]),
        ("make: *** [test] Error 1", []),
    ],
)
def test_failing_tests_are_named_where_the_output_shows_them(output, names):
    assert failing_tests(Finished(1, "", output)) == names
