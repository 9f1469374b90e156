import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engine.lane.documents import Evidence, Handoff, Mergeable
from engine.plan.model import Probe, Regeneration
from engine.report import markup
from engine.report.build import build_report
from engine.report.markdown import render_markdown
from engine.report.sarif import render_sarif
from engine.text import one_line
from engine.verify.model import Artifact, Check, Violation
from tests.support.reports import lane, run_facts

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
HOSTILE = [
    "a | b \\| c\n# heading\n\n- item",
    "<script>alert(1)</script> ![x](y) [l](m) <http://n> &amp;",
    "``` `` ` *b* _i_ __init__ ~~s~~ \x1b[31m",
    "`a` `*b*`` `c|d` `<e>` `f\\` *g*",
    "1. first",
    "---",
]


def shape(markdown):
    """The document's structure, in which a code span and plain text count alike."""
    tokens = PARSER.parse(markdown)
    inline = [child.type for token in tokens for child in token.children or []]
    return [token.type for token in tokens], [kind for kind in inline if kind not in ("text", "code_inline")]


def shown(markdown):
    """The words that a reader sees, less backticks, as a code span in them shows as code."""
    lines = (token.children for token in PARSER.parse(markdown) if token.children)
    return ["".join(child.content for child in line).replace("`", "") for line in lines]


def report_saying(store, repo, words):
    """A report with `words` in every place that outside text reaches."""
    record = Handoff(
        status="blocked",
        fleet=words,
        item=words,
        summary=words,
        blocker=words,
        evidence=[Evidence(kind=words, ref=words)],
    )
    result = {
        "reason": words,
        "checks": [Check(name="artifact", result="failed", detail=words)],
        "emissions": [Artifact(kind="file", ref=words, copy_path=words)],
    }
    only = lane(
        words, filings=[(words, words, 1, words, words)], result=result, handoffs=[record], parked_forks=[words]
    )
    facts = run_facts(
        repo,
        only,
        probes={f"{words}2": Probe(status="failed", detail=words)},
        notes=[words],
        violations=[Violation(fleet=words, commits=["abc"], detail=words)],
    )
    steps = [Regeneration(path=words, command=words)]
    ref = Mergeable(fleet=words, ref=words, summary=words, stands_on=[words], conflicts=[words], regenerate=steps)
    return build_report(store, facts).model_copy(update={"merge_order": [ref], "base_branch": words})


@pytest.mark.parametrize("words", HOSTILE)
def test_outside_text_stays_text(store, repo, words):
    markdown = render_markdown(report_saying(store, repo, words))
    assert shape(markdown) == shape(
        render_markdown(report_saying(store, repo, "two\nlines" if "\n" in words else "plain"))
    )
    assert one_line(words).replace("`", "") in shown(markdown)
    assert "\x1b" not in markdown


@settings(max_examples=500)
@given(st.text("ab1 _*`|\\[]()<>&#;!-+.~=\n", min_size=1).filter(lambda words: words == words.strip()))
def test_any_text_reads_back_from_a_cell_a_bullet_and_a_heading(words):
    cells = markup.table(("A", "B"), [(markup.text(words), markup.code(words))])
    document = f"{cells}\n\n{markup.bullets([markup.text(words)])}\n\n# {markup.text(words)}"
    assert shown(document) == ["A", "B", *[one_line(words).replace("`", "")] * 4]


def test_the_markdown_holds_each_part_of_the_report(store, repo):
    emissions = [Artifact(kind="branch", ref="a"), Artifact(kind="branch", ref="b"), Artifact(kind="filing", ref="c")]
    lint = lane(
        "lint", filings=[("Use of eval", "app.py", 2, "S307")], result={"emissions": emissions, "degraded": True}
    )
    lander = lane("land", result={"emissions": [Artifact(kind="land", ref="fix")]})
    parked = lane("adr", "parked", parked_forks=["Postgres\nor SQLite?"])
    report = build_report(store, run_facts(repo, lint, parked, lander, probes={"idle": Probe(depth=0)}))
    markdown = render_markdown(report)
    assert "| 2 | lint | verified, degraded | 2 branches, 1 filing | 0 of 2 | as its checks say |" in markdown
    assert f"- `app.py:2` `S307` Use of eval (`{report.filings[0].id}`, new, raised by lint)" in markdown
    assert "```text\nPostgres\nor SQLite?\n```" in markdown
    assert "## Landed\n\n- `fix`" in markdown
    assert "| idle | empty | its queue is empty |" in markdown
    assert "| Wall clock | 8h | 1m40s |" in markdown


def test_filings_export_as_sarif(store, repo):
    bugs = lane("bugs", filings=[("Use of eval", "my dir/é.py", 2, "S307", "Why"), ("No licence",), ("Big", "x", 0)])
    report = build_report(store, run_facts(repo, bugs))
    sarif = json.loads(render_sarif(report))
    [run] = sarif["runs"]
    nowhere, located, whole_file = run["results"]
    assert (sarif["version"], run["tool"]["driver"]["rules"]) == ("2.1.0", [{"id": "bugs"}, {"id": "S307"}])
    assert (located["ruleId"], located["message"]["text"], located["baselineState"]) == (
        "S307",
        "Use of eval\n\nWhy",
        "new",
    )
    assert located["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20dir/%C3%A9.py", "uriBaseId": "SRCROOT"},
        "region": {"startLine": 2},
    }
    assert list(located["partialFingerprints"].values()) == [report.filings[1].id]
    assert nowhere["locations"] == []
    assert "region" not in whole_file["locations"][0]["physicalLocation"]
