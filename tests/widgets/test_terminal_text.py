import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from widgets.lane_keys import tmux_key
from widgets.terminal_text import captured_rows, coloured, row_spans


def test_colour_carries_to_the_next_line_and_other_controls_are_shown():
    _, style = coloured("\x1b[1;31m\x1b[58;5;9mred")
    strip, after = coloured("still\x1b[0m\ta\x1b\x9b", style)
    assert [(each.text, str(each.style)) for each in strip] == [("still", "bold color(1)"), ("   a␛\\x9b", "none")]
    assert not after


def test_a_capture_loses_its_links_and_keeps_its_lines():
    rows = ("\x1b]8;id=1;https://example.com\x1b\\a\x1b]8;;\x1b\\\x0eq", "\x1b[31mx\x0fx")
    assert captured_rows(rows) == ["a─", "\x1b[31m│x"]


@given(st.lists(st.sampled_from(["a", "word", " ", "日", "❤️", "é"]), max_size=60).map("".join), st.integers(2, 20))
def test_wrapping_loses_nothing_and_fits(line, width):
    rows = [line[start:end] for start, end in row_spans(line, width)]
    assert "".join(rows) == line
    assert max(map(cell_len, rows)) <= width


@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("ctrl+c", "C-c"),
        ("ctrl+backslash", "C-\\"),
        ("ctrl+space", "C-Space"),
        ("alt+shift+b", "M-B"),
        ("ctrl+shift+left", "C-S-Left"),
        ("shift+tab", "BTab"),
        ("shift+backspace", "BSpace"),
        ("ctrl+1", None),
        ("super+k", None),
        ("caps_lock", None),
    ],
)
def test_tmux_key(key, name):
    assert tmux_key(key) == name
