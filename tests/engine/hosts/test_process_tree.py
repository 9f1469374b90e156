import os
import subprocess

import pytest

from engine.hosts.process_tree import ProcessTree


def test_a_tree_cannot_be_made_without_marks():
    with pytest.raises(ValueError, match="every process"):
        ProcessTree(None, {})


def test_only_processes_with_every_mark_end():
    marks = {"TMUX_TMPDIR": os.environ["TMUX_TMPDIR"], "MARK": "ours"}
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | marks) as ours,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=os.environ | {"MARK": "theirs"}) as theirs,
    ):
        assert ProcessTree(None, marks).end() == []
        assert (ours.poll(), theirs.poll()) == (-15, None)
