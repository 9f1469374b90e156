"""A run driven through the console by keyboard alone, reading nothing but the screen."""

import re

ROUND_OPEN = r"Round (\d+) is open"
GATE_IN_HAND = r"─ (\S+) · gate (\d+) ·"
REPORT = r"▸Lanes \d"


def authorize(terminal):
    terminal.wait_for("a authorize")
    terminal.press("a")
    terminal.wait_for("Authorize this plan")
    terminal.press("y")


def answer_gate(terminal):
    """Tick every item of the gate in hand, and send it. Gives the screen that follows."""
    gate = re.search(GATE_IN_HAND, terminal.wait_for(GATE_IN_HAND))[2]
    terminal.press("a")
    terminal.wait_for(r"(\d+) of \1 item")
    terminal.press("Enter")
    return terminal.wait_for(rf"(?s)\A(?!.*· gate {gate} ·).*(?:· gate \d+ ·|─ Waves|{REPORT})")


def answer_every_round(terminal):
    """Until the report is up. An answered round can stay announced for a moment, so each is opened once."""
    answered = "none"
    while True:
        shown = terminal.wait_for(rf"Round (?!{answered} )\d+ is open|{REPORT}")
        if not (opened := re.search(ROUND_OPEN, shown)):
            return
        answered = opened[1]
        terminal.press("g")
        while re.search(GATE_IN_HAND, answer_gate(terminal)):
            pass
