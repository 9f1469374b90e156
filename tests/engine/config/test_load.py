import re
from pathlib import Path

import pytest

from engine.config.catalogue import Shelf, shelf
from engine.config.load import load_config
from engine.errors import UserError

CLEAN = """\
notify = "say hello"
[budget]
slots = 2
max_fleets = 5
wall_clock = "90m"
[repo]
copy = [".env"]
[fleets.docs]
stage = "decide"
command = ["tools/docs"]
emits = ["branches"]
edits = ["docs/"]
probe_timeout = "30s"
generates = { "docs/index.md" = "make index" }
[fleets.lint]
"""


@pytest.fixture
def load(tmp_path):
    def written(text):
        (tmp_path / "fleet-command.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(str(tmp_path))

    return written


def test_without_a_file_the_roster_is_the_starter_fleets(tmp_path):
    config = load_config(str(tmp_path))
    assert [fleet.name for fleet in config.fleets] == [
        "checks",
        "todos",
        "lint",
        "spelling",
        "bugs",
        "security",
        "land",
    ]
    assert (config.budget.slots, config.budget.max_fleets, config.budget.wall_clock_s) == (3, 8, 8 * 3600)
    assert all(fleet.report_only for fleet in config.fleets)


def test_when_the_file_has_fleets_that_is_the_whole_roster_in_that_order(load):
    config = load(CLEAN)
    docs, lint = config.fleets
    assert (config.notify, config.budget.wall_clock_s, config.repo.copied) == ("say hello", 5400, [".env"])
    assert (docs.stage, docs.command, docs.probe_timeout_s, docs.report_only) == ("decide", ["tools/docs"], 30, False)
    assert lint.queue == shelf(Shelf.STARTERS)["lint"].queue


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("notify", "\ufeffnotify"),
        ("\n", "\r\n"),
        ("\n", "  \n\n\t"),
        ("[budget]", "[Budget]"),
        ("max_fleets", "Max-Fleets"),
        ("slots = 2", 'slots = "2"'),
        ('"90m"', '"1h30m"'),
        ('"90m"', '" 90 Min "'),
        ('"decide"', '"Decide"'),
        ('["branches"]', '"Branches"'),
        ('["docs/"]', '"docs/"'),
        ('[".env"]', '".env"'),
        ('"docs/index.md"', '"./docs/index.md"'),
        ("fleets.lint", "fleets.Lint"),
    ],
)
def test_ordinary_forms_give_the_clean_result(load, clean, typed):
    assert load(CLEAN.replace(clean, typed)) == load(CLEAN)


OWN = '[fleets.a]\ncommand = "x"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[budgit]", "budgit is not a known key.\nDid you mean 'budget'?"),
        ("[budget]\nwallclock = '1h'", "budget.wallclock is not a known key.\nDid you mean 'wall_clock'?"),
        ("[budget]\nwall_clock = 90", "budget.wall_clock: '90' has no unit"),
        ("[budget]\nslots = 5", "budget.slots should be less than or equal to 4, not 5"),
        ("[budget]\nslots = 0", "budget.slots should be greater than or equal to 1"),
        ("[budget]\nslots = true", "budget.slots: must be a whole number"),
        ("[budget]\nslots = 1\nSlots = 2", "budget: 'slots' and 'Slots' are the same key"),
        ("budget = 3", "budget must hold keys and values"),
        ("[budget\n", "is not valid TOML: Expected ']' at the end of a table declaration (at line 1"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        ("\nnotify =\xa0'x'", "That line is \"notify =\\xa0'x'\"."),
        (b"# caf\xe9", "is not UTF-8 (line 1)"),
        ("#" * (1 << 20) + "\n", "larger than the limit of 1 MiB"),
        ("[repo]\ncheck = []", "repo.check: a command must not be empty"),
        ("[repo]\ncheck = ['sleep', 1]", "repo.check: a command is a string for `sh -c`, or a list of strings"),
        ("[repo]\ncopy = ['../secret']", "repo.copy[0]: '../secret' is outside the repository"),
        ("[agent]\nbackend = 'cloude'", "agent.backend cannot be 'cloude'.\nDid you mean 'claude'?"),
        ("[fleets]", "fleets: names no fleet"),
        ("[[fleets]]\nname = 'a'", "Give each fleet a table of its own"),
        ("[fleets.lnt]", "the catalogue has no fleet of that name.\nDid you mean 'lint'?"),
        ("[fleets.lint]\n[fleets.LINT]", "'lint' and 'LINT' differ only in letter case"),
        ('[fleets."a\\nb"]', "'a\\nb' is not a name"),
        ("".join(f"[fleets.f{n}]\n" for n in range(201)), "201 fleets are more than the limit of 200"),
        ('[fleets."my a"]\ncomand = "x"', "fleets.\"my a\".comand is not a known key.\nDid you mean 'command'?"),
        (OWN + "stage = 'sweeep'", "fleets.a.stage cannot be 'sweeep'.\nDid you mean 'sweep'?"),
        (OWN + "emits = ['files', 'branch']", "fleets.a.emits[1] cannot be 'branch'.\nDid you mean 'branches'?"),
        (OWN + "emits = []", "fleets.a emits nothing"),
        (OWN + "emits = 'lands'", "only the land stage may"),
        (OWN + "edits = 'src\\a'", "holds a backslash"),
        (OWN + "generates = { '/etc/x' = 'make' }", "fleets.a.generates.\"/etc/x\": '/etc/x' is outside"),
        (OWN + "queue = 'y'", "fleets.a has both `command` and `queue`"),
        (OWN + "fix = 'y'", "has `fix`, which only a recipe takes"),
        (OWN + "stage = 'land'\n[fleets.land]", "fleets.land has the stage `land`, and so has 'a'"),
        ("[fleets.lint]\nfix = 'x'\nprompt = 'y'", "has both `fix` and `prompt`"),
        ("[fleets.lint]\nreport_only = false", "always its probe"),
        ("[fleets.lint]\nstage = 'land'", "a recipe cannot land"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_file_the_key_and_the_cause(load, text, words):
    with pytest.raises(UserError) as refused:
        load(text)
    assert words in str(refused.value)
    assert "fleet-command.toml" in refused.value.cause
    assert refused.value.exit_code == 2


@pytest.mark.parametrize(
    ("keys", "emits"),
    [
        ("queue = 'q'", ["filings"]),
        ("queue = 'q'\nfix = 'f'", ["branches", "filings"]),
        ("queue = 'q'\nprompt = 'p'", ["branches", "filings"]),
        ("command = 'c'", ["branches", "filings", "files", "tracker"]),
        ("command = 'c'\nstage = 'land'", ["lands"]),
    ],
)
def test_what_a_fleet_emits_by_default(load, keys, emits):
    assert load(f"[fleets.a]\n{keys}").fleets[0].emits == emits


def test_a_table_without_a_command_is_the_catalogues_entry_with_overrides(load):
    lint, bugs, own = load("[fleets.lint]\nprompt = 'p'\n[fleets.bugs]\nfix = 'f'\n[fleets.land]\ncommand = 'c'").fleets
    assert (lint.fix, lint.prompt, bool(lint.queue)) == (None, "p", True)
    assert bugs.emits == ["branches", "filings"]
    assert (own.stage, own.description) == ("sweep", "")


def test_a_fleet_overrides_the_agent_and_another_backend_inherits_no_model(load):
    text = "[agent]\nmodel = 'opus'\neffort = 'high'\n[fleets.lint]\neffort = 'Low'\n[fleets.bugs]\nbackend = 'Codex'"
    found = [(fleet.agent.backend, fleet.agent.model, fleet.agent.effort) for fleet in load(text).fleets]
    assert found == [("claude", "opus", "low"), ("codex", None, None)]


def test_a_name_may_hold_any_printable_text(load):
    name = "-[red]$(x) | 修復 👩‍🚀/.."
    assert load(f"[fleets.'{name}']\ncommand = 'x'").fleets[0].name == name


def test_every_fleet_of_the_catalogue_loads(load):
    for each in Shelf:
        fleets = load("".join(f"[fleets.{name}]\n" for name in shelf(each))).fleets
        assert fleets and all(fleet.description and fleet.emits for fleet in fleets)


def test_the_examples_in_the_manual_load(load):
    page = (Path(__file__).parents[3] / "docs/configuration.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert len(examples) >= 3
    assert all(load(example).fleets for example in examples)
