import json
import subprocess

import pytest

from engine.config.model import Fleet
from engine.config.skills import find_skill
from engine.hosts.agents.plugins import plugin_roots
from tests.support.repos import write

pytestmark = pytest.mark.agents


@pytest.mark.usefixtures("model")
def test_a_skill_is_found_in_a_plugin_that_claude_installed_until_it_is_disabled(repo, tmp_path):
    market = {"name": "shelf", "owner": {"name": "Test"}, "plugins": [{"name": "chores", "source": "./chores"}]}
    files = {
        ".claude-plugin/marketplace.json": json.dumps(market),
        "chores/.claude-plugin/plugin.json": json.dumps({"name": "chores", "version": "1.0.0"}),
        "chores/agents/skills/claude-code/tidy/SKILL.md": "## Flags\n\n| `--concurrency` | How many |\n",
    }
    write(tmp_path / "market", files)

    def found_after(*words):
        subprocess.run(["claude", "plugin", *words], cwd=repo, check=True, stdin=subprocess.DEVNULL)
        plugin_roots.cache_clear()
        return find_skill(Fleet(name="tidy", skill="tidy"), str(repo))

    assert found_after("marketplace", "add", tmp_path / "market") is None
    assert found_after("install", "chores@shelf").flags == {"--concurrency": "How many"}
    assert found_after("disable", "chores@shelf") is None
