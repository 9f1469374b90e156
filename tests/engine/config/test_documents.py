import pytest

from engine.config.documents import parse_json
from engine.config.durations import parse_duration
from engine.errors import UserError
from engine.lane.documents import Filing, Handoff

RECORD = '"fleet": "a", "item": "1", "summary": "Did it"'


def test_json_with_a_bom_and_crlf_gives_the_clean_result():
    assert parse_json(Filing | list[Filing], '\ufeff[\r\n{"title": "x"}\r\n]\r\n', "It") == [Filing(title="x")]


@pytest.mark.parametrize(
    ("shape", "text", "message"),
    [
        (Filing, " \n", "It is empty.\nIt should be JSON."),
        (Filing, "{", "It is not JSON: EOF while parsing an object at line 1 column 1."),
        (Filing, "[]", "It must hold keys and values."),
        (Filing, "{}", "It: title is required."),
        (Filing, '{"title": " "}', "It: title must not be blank."),
        (Filing | list[Filing], '{"titel": "x"}', "It: titel is not a known key.\nDid you mean 'title'?"),
        (Filing | list[Filing], '[{"title": "x"}, {}]', "It: [1].title is required."),
        (Filing | list[Filing], '[{"title": "x", "lin": 1}]', "It: [0].lin is not a known key.\nDid you mean 'line'?"),
        (Handoff, f'{{"status": "don", {RECORD}}}', "It: status cannot be 'don'.\nDid you mean 'done'?"),
        (Handoff, f'{{"status": "failed", {RECORD}}}', "It: a failed record needs a blocker."),
        (
            Handoff,
            f'{{"status": "done", {RECORD}, "evidence": [{{"kind": "pr", "reff": "1"}}]}}',
            "It: evidence[0].reff is not a known key.\nDid you mean 'ref'?",
        ),
    ],
)
def test_an_error_names_the_key_and_the_nearest_valid_name(shape, text, message):
    with pytest.raises(UserError) as refused:
        parse_json(shape, text, "It")
    assert (str(refused.value), refused.value.exit_code) == (message, 2)


@pytest.mark.parametrize("text", ["90m", "1h30m", "1H 30M", "90 min", "1.5 hours", "1 hour, 30 minutes", "5400s"])
def test_durations_as_people_type_them(text):
    assert parse_duration(text) == 5400


@pytest.mark.parametrize(
    "text", ["", "90", "1h30", "1:30", "1,5h", "1h,5h", "-1h", "0s", "500ms", "1 month", "9" * 400 + "h"]
)
def test_a_duration_that_could_be_misread_is_refused(text):
    with pytest.raises(UserError) as refused:
        parse_duration(text)
    assert refused.value.exit_code == 2
