import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.crew.lifecycle import create_private_crew
from engine.errors import UserError
from engine.lane.hooks import guard

CALL = "/bin/fleet-command lane gate"


@pytest.fixture
def lane(store):
    return create_private_crew(store, "crew")._replace(lane=True)


@pytest.mark.parametrize(
    "script",
    [
        "gh pr merge 1 --auto",
        "gh -R some/where pr merge",
        "gh pr --repo some/where merge 1",
        "cd x && GH_PAGER= /usr/bin/gh pr \\\nmerge",
        "gh api -X PUT repos/some/where/pulls/1/merge",
        "gh api graphql -f query='mutation { enablePullRequestAutoMerge }'",
        "git -C '/my repo' -c a=b --no-pager merge x",
        "echo $(git merge x)",
        "bash -lc 'git merge x'",
        "fleet-command lane slot -- git merge x",
        "cat <<'END'\nIt's text\nEND\ngit merge x",
        "git merge x # it's fine",
    ],
)
def test_only_the_lander_merges(store, lane, script):
    guard.check(store, lane, script, may_merge=True)
    with pytest.raises(UserError, match="only the lander merges"):
        guard.check(store, lane, script, may_merge=False)


@pytest.mark.parametrize(
    "script",
    [
        "git merge-base main HEAD; git merge-tree a b; git merge --abort",
        "git log --merges; git commit -m 'Explain git merge'",
        "git commit -m merge",
        "gh pr view 1 --json mergeable; gh pr create --title merge",
        "git push -u origin HEAD",
        "cat > notes <<END\ngit merge x\nEND",
        "fleet-command lane gate --file f; fleet-command status",
    ],
)
def test_talk_of_merging_is_not_merging(store, lane, script):
    assert guard.check(store, lane, script, may_merge=False) is None


@pytest.mark.parametrize("script", ['"$FLEET_COMMAND" gate answer 1', "/a/fleet-command stop --now"])
def test_no_lane_runs_the_operators_commands(store, lane, script):
    with pytest.raises(UserError, match="operator's command"):
        guard.check(store, lane, script, may_merge=True)


@pytest.mark.parametrize(
    ("rest", "allowed"),
    [
        ("", True),
        (" --item 'a=$(b); c' --option \"go on\"", True),
        (""" --file - <<'END'\n{"it's": "$(text)"}\nEND\n""", True),
        ("way", False),
        ("; touch x", False),
        ("\ntouch x", False),
        (' "$(touch x)"', False),
        (" > x", False),
        (" <<END\n$(touch x)\nEND", False),
        (" <<'END'\ntext\nEND\ntouch x\nEND", False),
        (" <<'END' | sh\ntouch x\nEND", False),
    ],
)
def test_a_call_runs_unasked_only_if_it_can_run_nothing_else(rest, allowed):
    assert guard.is_only_a_call(CALL + rest, [CALL]) is allowed


@settings(max_examples=1000)
@given(st.lists(st.sampled_from([*" \n'\"\\;|&#<", "<<'E'\n", "\nE", "$(echo ran >&2)", "echo ran >&2"]), max_size=7))
def test_a_shell_agrees_that_an_allowed_call_runs_nothing_else(pieces):
    if guard.is_only_a_call(script := "true " + "".join(pieces), ["true"]):
        assert subprocess.run(["sh", "-c", script], capture_output=True).stderr == b""
