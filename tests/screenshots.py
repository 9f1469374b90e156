"""Remake docs/screenshots from the real demo, run in tmux: `make screenshots`."""

import os
import re
import tempfile
import time
from pathlib import Path

from tests.support import tour
from tests.support.isolation import isolated
from tests.support.terminal import Terminal

PICTURES = Path(__file__).parent.parent / "docs" / "screenshots"
SIZE = (150, 42)
PAINTING_S = 0.6


def photograph(terminal, scratch):
    def shoot(name, *patterns):
        terminal.wait_for(*patterns)
        time.sleep(PAINTING_S)
        shown = terminal.text()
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
    while (gate := re.search(tour.GATE_IN_HAND, terminal.wait_for(tour.GATE_IN_HAND)))[1] != "spelling":
        terminal.press("Right")
        terminal.wait_for(rf"─ \S+ · gate (?!{gate[2]} )\d+ ·")
    terminal.press("Space", "Down", "Space")
    shoot("gates", r"2 of \d+ items")
    for _ in range(4):
        tour.answer_gate(terminal)
    terminal.press("Escape")
    terminal.wait_for("answer 1 gate")
    terminal.press("n")
    shoot("monitor", r"▸ \S+ ◆ at gate")
    tour.answer_every_round(terminal)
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
