import pytest

from engine.environment import redact
from engine.text import duration, one_line, visible


@pytest.mark.parametrize(
    ("name", "value", "hidden"),
    [
        ("GH_TOKEN", "ghp_0123456789", True),
        ("AWS_SECRET_ACCESS_KEY", "/a+b/0123456789", True),
        ("PGPASSWORD", "correct horse", True),
        ("DATABASE_URL", "postgres://me:hunter2@db/app", True),
        ("GIT_AUTHOR_NAME", "The maintainers", False),
        ("SSH_AUTH_SOCK", "/dev/null", False),
        ("API_KEY", "short", False),
    ],
)
def test_secrets_are_replaced_by_their_names(monkeypatch, name, value, hidden):
    monkeypatch.setenv(name, value)
    assert redact(f"got {value}.") == f"got {f'${name}' if hidden else value}."


def test_control_characters_are_shown_not_obeyed():
    assert visible("a\x1b[2J\r\nb\r\x9b\u202e\t漢") == "a␛[2J\nb␍\\x9b\\u202e\t漢"
    assert one_line("a\nb\tc\udce9") == "a␊b c\\udce9"


def test_durations_keep_their_two_largest_units():
    assert [duration(s) for s in (0, 45, 720, 5401, 28800)] == ["0s", "45s", "12m", "1h30m", "8h"]
