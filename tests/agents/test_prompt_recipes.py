"""A recipe from the catalogue, worked by a real agent CLI."""

import pytest

from tests.agents.support.wires import TOKENS_IN, TOKENS_OUT
from tests.support.repos import commit, git
from tests.support.runs import configure, row

pytestmark = pytest.mark.agents


def test_bug_fixes_passes_on_the_operators_words_and_reports_the_cost(model, repo):
    commit(repo, {"a.py": "print(mising)\n"})
    operator = configure(repo, {"bug-fixes": {"backend": "claude"}}).start()
    mind = model.mind("A linter reports these")
    operator("gate", "answer", operator.gate("bug-fixes")["id"], "--all-items", "--text=Print one.")
    heard = mind.hear()
    assert "Print one." in heard and "a.py:1  F821  Undefined name `mising`" in heard
    worktree = mind.request.folder()
    mind.call(mind.request.read(worktree / "a.py"))
    mind.call(mind.request.write(worktree / "a.py", "print(1)\n"))
    mind.reply("Mended.")
    report = operator.finish()
    assert git(repo, "show", f"{report['merge_order'][0]['ref']}:a.py") == "print(1)"
    spent = f"The agent used {3 * (TOKENS_IN + TOKENS_OUT):,} tokens, "
    assert f"{spent}$" in row(report, "bug-fixes")["records"][0]["summary"]
    assert spent in operator("report", "--markdown").stdout
