import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual.content import Content

from engine.conduct.rules.state import LaneState
from engine.lane.documents import Status
from engine.report.model import Outcome
from engine.verify.model import Result, Verdict
from tests.support import views
from tests.support.console import NOW, show, staged, until
from widgets import look
from widgets.diff_view import parse_diff
from widgets.wrapping import wrap


@pytest.mark.parametrize("states", [LaneState, Verdict, Result, Status, Outcome])
def test_no_state_rests_on_colour_alone(states):
    assert len({look.mark(state).glyph for state in states}) == len(states)


@given(st.text(st.characters(exclude_categories=())), st.integers(0, 30))
def test_any_text_becomes_one_safe_line_within_its_width(outside, width):
    line = look.line(outside, width=width)
    assert line.cell_length <= width
    assert not any(byte < 0x20 or byte == 0x7F for byte in line.plain.encode())


@given(st.text("ab 日•", max_size=60), st.integers(20, 40))
def test_wrapping_loses_nothing(words, width):
    lines = [Content(row.of(words)) for row in wrap(words, width)]
    assert all(line.rstrip().cell_length <= width for line in lines)
    assert "".join(line.plain for line in lines).replace(" ", "") == words.replace(" ", "")


def test_a_diff_is_numbered_and_content_that_looks_like_a_header_is_kept():
    diff = parse_diff(
        "diff --git a/a b.sql b/a b.sql\nindex 1..2\n--- a/a b.sql\n+++ b/a b.sql\n@@ -7,2 +9,2 @@ x +1\n same\n"
        "--- comment\n+++ more\n\\ No newline at end of file\n"
    )
    assert [(file.path, file.added, file.removed) for file in diff.files] == [("a b.sql", 1, 1)]
    assert [(line.number, line.text) for line in diff.lines[2:5]] == [
        (9, " same"),
        (8, "--- comment"),
        (10, "+++ more"),
    ]


async def test_the_gauges_say_when_the_wall_clock_has_run_out():
    view = views.running(views.confirming(views.small()))
    async with staged(view) as pilot:
        await until(pilot, "■ □ □ 1/3")
        await until(pilot, "12m/8h")
        await show(pilot, view.model_copy(update={"authorized_at": NOW - 9 * 3600}))
        await until(pilot, "9h/8h over")
