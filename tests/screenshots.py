"""Remake docs/screenshots from the real demo, run in tmux: `make screenshots`."""

import os
import re
import tempfile
import time
from pathlib import Path

from tests.support import tour
from tests.support.isolation import isolated
from tests.support.program import wait_until
from tests.support.terminal import Terminal

PICTURES = Path(__file__).parent.parent / "docs" / "screenshots"
SIZE = (140, 40)
STILL_FOR_S = 0.3


def photograph(terminal, scratch):
    def shoot(name, *patterns):
        def still():
            before = terminal.wait_for(*patterns)
            time.sleep(STILL_FOR_S)
            return terminal.text() == before and before

        shown = wait_until(still, "the screen to settle")
        assert scratch.name not in re.sub(r"[\s│]", "", shown), f"{name} shows a path of this machine:\n{shown}"
        terminal.screenshot(PICTURES / f"{name}.svg")

    terminal.wait_for("a authorize")
    terminal.press("Down", "Down")
    shoot("authorize", "╭─ lint ─")
    tour.authorize(terminal)
    terminal.wait_for(tour.ROUND_OPEN)
    terminal.press("g")
    tour.answer_gate(terminal)
    terminal.wait_for("Round 2 is open")
    terminal.press("g")
    for _ in range(3):
        tour.answer_gate(terminal)
    terminal.press("Escape")
    shoot("monitor", "─ Waves", "[2-9]/8 ended")
    tour.answer_every_round(terminal, lambda fleet: fleet == "land" and shoot("gates"))
    terminal.press("Down", "Down")
    shoot("report", "╭─ lint ─")


def main():
    PICTURES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="fc", ignore_cleanup_errors=True) as folder, isolated(Path(folder)):
        sample = Path(folder, "pantry")
        with Terminal(os.environ["FLEET_COMMAND"], "demo", "--path", sample, size=SIZE) as terminal:
            photograph(terminal, Path(folder))
    print(*sorted(PICTURES.glob("*.svg")), sep="\n")


if __name__ == "__main__":
    main()
