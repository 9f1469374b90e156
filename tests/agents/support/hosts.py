"""Each agent CLI as a user would have set it up, but pointed at the scripted model with a dummy key."""

import json
import os
from pathlib import Path

from tests.support.repos import write

HOSTS = ("claude", "codex", "opencode")


def set_up_hosts(url, trusted):
    """Write the scratch HOME's settings, and return the environment that goes with them."""
    assert not has_route(), "run these tests with tests/agents/run, which takes the network away"
    projects = {str(folder): {"hasTrustDialogAccepted": True} for folder in trusted}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"model": {"cost": {"input": 1, "output": 2}}, "other": {}},
    }
    write(
        os.environ["HOME"],
        {
            ".claude.json": json.dumps({"hasCompletedOnboarding": True, "projects": projects}),
            ".claude/settings.json": json.dumps({"permissions": {"disableAutoMode": "disable"}}),
            ".codex/config.toml": f"""
model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
            + "".join(f'[projects.{json.dumps(str(folder))}]\ntrust_level = "trusted"\n' for folder in trusted),
            ".config/opencode/opencode.json": json.dumps(
                {"provider": {"scripted": provider}, "model": "scripted/model"}
            ),
        },
    )
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_AUTH_TOKEN": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
        "CLAUDE_CODE_TMPDIR": os.environ["TMUX_TMPDIR"],
        "SCRIPTED_KEY": "dummy",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_offline": "true",  # or OpenCode retries its own plugin package for a minute
    }


def has_route():
    return len(Path("/proc/net/route").read_text().splitlines()) > 1
