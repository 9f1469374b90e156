"""Headless runs on the real CLIs."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.hosts.agents.headless import run_headless
from tests.agents.support.model import PATIENCE_S, Refusal
from tests.agents.support.wires import TOKENS_IN, TOKENS_OUT

pytestmark = pytest.mark.agents


@pytest.fixture
def start(host, repo, model):
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        yield lambda prompt: pool.submit(run_headless, host, prompt, str(repo), timeout=PATIENCE_S, cancel=cancel)
        cancel.set()


def test_it_edits_its_folder_and_nothing_else_and_reports_its_cost(start, host, model, repo):
    mind = model.mind("-Edit it")
    prompt = "-Edit it" + ", and $(this) too" * 10_000 + "."
    running = start(prompt)
    assert prompt in mind.hear()
    assert f'"name": "{mind.request.launch("a", "Work.").tool}"' not in json.dumps(mind.request.body)
    mind.call(mind.request.write(repo / "edited.txt", "edited\n"))
    mind.run(f"touch {repo.parent}/escaped")
    mind.reply("All done.")
    ran = running.result()
    assert (ran.ok, ran.text, ran.tokens) == (True, "All done.", 3 * (TOKENS_IN + TOKENS_OUT))
    assert ran.cost_usd is None if host == "codex" else ran.cost_usd > 0
    assert (repo / "edited.txt").read_text() == "edited\n"
    assert not (repo.parent / "escaped").exists()


def test_a_refusal_is_a_failure_in_the_hosts_words(start, model):
    mind = model.mind("Try it")
    running = start("Try it")
    mind.reply(Refusal(400, {"type": "invalid_request_error", "message": "Your credit balance is too low"}))
    ran = running.result()
    assert not ran.ok
    assert "balance is too low" in ran.failure
