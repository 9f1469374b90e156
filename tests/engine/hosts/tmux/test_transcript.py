import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.hosts.tmux import transcript
from engine.hosts.tmux.transcript import BLOCK, Transcript, readable, uncoloured


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"a\r\n\r\nb\r\r\n", "a\n\nb\n"),
        (b"\x1b[1;31mred\x1b[m", "\x1b[1;31mred\x1b[m"),
        (b"10%\r\x1b[K20%", "10%\n20%"),
        (b"\x1b]0;title\x07\x1b]52;c;eA==\x1b\\\x1bP+q\x1b\\\x1b[?1049h\x1b(B\x1b[>4;2m\x07text", "text"),
        (b"two\x1b[2Cwords\x1b[12Gmore\x1b[3;1Hnext", "two  words more\nnext"),
        (b"\x1b]0;never closed\nkept", "\nkept"),
        (b"\xff[/] [red", "�[/] [red"),
    ],
)
def test_readable(raw, text):
    assert readable(raw) == text


def whole(log):
    return [line for block in range(log.last_block() + 1) for line in log.lines(block)]


@given(st.lists(st.text("ab 日❤", max_size=9), min_size=1, max_size=40))
def test_blocks_hold_every_line_once(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "blocks.log"
    path.write_bytes("".join(f"{line}\r\n" for line in lines).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transcript, "BLOCK", 32)
        assert whole(Transcript(str(path))) == lines


def test_a_line_longer_than_a_block_is_cut_between_characters(tmp_path):
    (tmp_path / "log").write_text("日" * 2 * BLOCK)
    assert "".join(whole(Transcript(str(tmp_path / "log")))) == "日" * 2 * BLOCK


def test_a_missing_log_is_one_empty_line(tmp_path):
    assert whole(Transcript(str(tmp_path / "absent"))) == [""]


def test_find_sees_through_colour_and_minds_case_only_when_asked(tmp_path):
    (tmp_path / "log").write_bytes(b"filler\n" * BLOCK + b"\x1b[31mError\x1b[0m: (x)\n" + b"filler\n" * BLOCK)
    log, going = Transcript(str(tmp_path / "log")), threading.Event()
    blocks = range(log.last_block() + 1)
    found = log.find("error: (x)", blocks, going)
    assert any("Error" in line for line in log.lines(found))
    assert log.find("Error: (x)", blocks[::-1], going) == found
    assert log.find("ERROR", blocks, going) is None
    going.set()
    assert log.find("error", blocks, going) is None


PIECES = ["a", "B", "É", " ", "m", "\x1b[31m", "\x1b[K", "\x1b[2C", "\x1b]0;aB\x07", "\x1bPq\x1b\\", "\x1b(B", "\r\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.data())
def test_whatever_can_be_read_can_be_found(tmp_path_factory, raw, data):
    path = tmp_path_factory.getbasetemp() / "find.log"
    path.write_bytes(f"x{raw}".encode())
    line = data.draw(st.sampled_from([line for line in uncoloured(readable(path.read_bytes())).split("\n") if line]))
    query = line[data.draw(st.integers(0, len(line) - 1)) :]
    for asked in (query, query.lower()):
        assert Transcript(str(path)).find(asked, range(1), threading.Event()) == 0
