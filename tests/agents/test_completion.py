"""fish is not among what `make test` may ask for, so it is tested with the other outside programs."""

import subprocess

import pytest

from tests.support.program import fleet_command

pytestmark = pytest.mark.agents


@pytest.mark.parametrize(("typed", "offered"), [("ga", "gate"), ("gate an", "answer"), ("dismiss --u", "--undo")])
def test_fish_offers_commands_and_their_flags(typed, offered):
    script = f"{fleet_command('completion', 'fish').stdout}\nfunction fleet-command; end\n"
    asked = f"{script}complete --do-complete 'fleet-command {typed}'"
    lines = subprocess.check_output(["fish", "--no-config"], input=asked, text=True).splitlines()
    assert [line.partition("\t")[0] for line in lines] == [offered]
