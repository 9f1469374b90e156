import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.report.dedup import Sighting, same_defects


def pair(one, other, lines=(10, 10), rules=(None, None), fleets=("bugs", "security"), paths=("a.py", "a.py")):
    return same_defects([Sighting(*fields) for fields in zip(fleets, (one, other), paths, lines, rules, strict=True)])


@pytest.mark.parametrize("lines", [(10, 10), (10, 13)])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("SQL injection in get_user", "Possible SQL injection vector through string-based query construction"),
        ("SQL injection in get_user", "Unsanitized input reaches the query in get_user"),
        ("Unescaped user input in SQL query", "SQL query built from unsanitised input"),
        ("Hard-coded API key", "Credential committed to the source"),
        ("File handle is never closed", "Resource leak: file left open"),
        ("Unused import os", "`os` imported but unused"),
        ("Use of `eval` on user input", "eval() called with untrusted data"),
        ("Race condition when the cache is refreshed", "Cache refresh is not thread-safe"),
        ("Null dereference in parse_config", "parse_config dereferences None"),
        ("Retry loop never backs off", "retry loop does not back off"),
        ("ログイン時のSQLインジェクション", "ログイン時のSQLインジェクション"),
    ],
)
def test_one_defect_in_different_words_or_a_few_lines_off_is_one_row(one, other, lines):
    assert pair(one, other, lines) == [[0, 1]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Unused import os", "Unused import sys"),
        ("`os` imported but unused", "Unused import sys"),
        ("SQL injection in get_user", "Missing timeout in get_user"),
        ("SQL injection in the search handler", "Command injection in the search handler"),
        ("Unused argument 'id'", "Argument `id` shadows a builtin"),
        ("Hard-coded password", "Password is written to the log"),
        ("Missing docstring", "Missing timeout"),
        ("Missing null check on the response", "Missing timeout on the request"),
        ("Retry loop never backs off", "Retry loop swallows every exception"),
        ("Expected 2 arguments", "Expected 3 arguments"),
        ("???", "!!!"),
    ],
)
def test_two_defects_on_one_line_stay_apart(one, other):
    assert pair(one, other) == [[0], [1]]


@pytest.mark.parametrize(
    "places",
    [
        {"paths": ("a.py", "b.py")},
        {"lines": (10, 40)},
        {"lines": (10, 11), "rules": ("S307", "S307")},
        {"lines": (10, 11), "fleets": ("bugs", "bugs")},
    ],
)
def test_the_same_rule_in_two_places_stays_apart(places):
    assert pair("Use of eval", "Use of eval", **places) == [[0], [1]]


def test_four_linters_on_one_file():
    """What ruff, pylint, bandit and pyflakes said of linted/kiosk.py.txt; each `defect` is model-labelled."""
    findings = list(map(json.loads, (Path(__file__).parent / "linted/findings.jsonl").read_text().splitlines()))
    defects = [finding.pop("defect") for finding in findings]
    rows = [{defects[index] for index in group} for group in same_defects([Sighting(**found) for found in findings])]
    assert all(len(row) == 1 for row in rows)
    split = {defect for defect in defects if rows.count({defect}) > 1}
    assert split <= {"eval 54"}  # two of the three say only "possibly insecure function"


def test_a_crowded_line_still_pairs_up():
    titles = {"a": "Unused variable `v{}`", "b": "`v{}` is never used"}
    filings = [Sighting(fleet, title.format(n), "min.js", 1) for fleet, title in titles.items() for n in range(200)]
    assert same_defects(filings) == [[n, 200 + n] for n in range(200)]


def test_neighbouring_defects_pair_up_with_their_own():
    filings = [
        Sighting(fleet, title, "a.py", line)
        for fleet, title in {"a": "Use of eval", "b": "eval used"}.items()
        for line in (1, 2, 3)
    ]
    assert same_defects(filings) == [[0, 3], [1, 4], [2, 5]]


def test_a_filing_without_a_line_joins_only_a_place_that_it_must_mean():
    vague, here, there = (
        Sighting(fleet, "Use of eval", "a.py", line) for fleet, line in (("a", None), ("b", 5), ("b", 90))
    )
    assert same_defects([vague, here]) == [[0, 1]]
    assert same_defects([vague, here, there]) == [[0], [1], [2]]


def test_filings_without_a_path_are_told_apart_by_what_they_name():
    titles = [("a", "test_login is flaky"), ("b", "Intermittent test_login"), ("c", "test_sync is flaky")]
    assert same_defects([Sighting(*title) for title in titles]) == [[0, 1], [2]]


@given(
    st.lists(
        st.builds(
            Sighting,
            st.sampled_from("abc"),
            st.sampled_from(["Use of eval", "eval used", "Unused import os"]) | st.text(max_size=8),
            st.sampled_from([None, "a.py"]),
            st.none() | st.integers(1, 14),
        ),
        max_size=14,
    )
)
def test_no_filing_is_lost_and_no_row_drifts_or_holds_two_of_one_fleets(sightings):
    groups = same_defects(sightings)
    assert sorted(index for group in groups for index in group) == list(range(len(sightings)))
    for group in groups:
        row = {sightings[index] for index in group}
        lines = [sighting.line for sighting in row if sighting.line] or [0]
        assert len({sighting.fleet for sighting in row}) == len(row)
        assert len({sighting.path for sighting in row}) == 1
        assert max(lines) - min(lines) <= 5
