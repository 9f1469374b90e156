import pytest

from engine.conduct.watch import trouble_of
from engine.crew.inspection import MemberStatus, State


@pytest.mark.parametrize(
    ("state", "detail", "ready", "quiet_s", "its_turn_s", "trouble"),
    [
        (State.DIALOG, "permission for Bash", True, 0, 0, "is at a dialog: permission for Bash"),
        (State.STARTING, "", False, 0, 29, None),
        (State.STARTING, "sign in", False, 0, 31, "has not said ready: sign in"),
        (State.IDLE, "", True, 61, 61, "has ended its turn without finishing"),
        (State.IDLE, "", True, 9000, 0, None),
        (State.RUNNING, "", True, 601, 601, "has been silent for over 10m"),
        (State.RUNNING, "", True, 9000, 5, None),
        (State.BUSY, "", True, 5, 9000, None),
    ],
)
def test_a_lane_needs_you_only_when_the_delay_is_its_own(state, detail, ready, quiet_s, its_turn_s, trouble):
    status = MemberStatus(None, state, detail, None, ready, quiet_s, 0, None, None)
    assert trouble_of(status, ready, its_turn_s) == trouble
