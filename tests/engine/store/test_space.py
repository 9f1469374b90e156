import os
from types import SimpleNamespace

import pytest

from engine.store.database import Store


@pytest.mark.parametrize(("lane", "looks"), [("lint", 3), (None, 0)])
def test_a_lanes_call_waits_out_a_full_disk_and_the_operators_does_not(monkeypatch, capsys, lane, looks):
    free = [0, 1, 10**6]
    monkeypatch.setattr(os, "statvfs", lambda _: SimpleNamespace(f_blocks=10**7, f_bavail=free.pop(0), f_frsize=4096))
    if lane:
        monkeypatch.setenv("FLEET_COMMAND_LANE", lane)
    Store().close()
    assert (3 - len(free), "waiting for free space" in capsys.readouterr().err) == (looks, bool(lane))
