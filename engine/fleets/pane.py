"""What our own fleets show in their panes."""

import sys

from engine.text import visible

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"


def say(mark: str, colour: str, subject: str, text: str = "") -> None:
    """One entry: a coloured mark and subject, then the text, whose further lines are indented."""
    head = f"{mark} {visible(subject)}"
    if sys.stdout.isatty():
        head = f"\x1b[{colour}m{head}\x1b[0m"
    body = visible(text).replace("\n", "\n    ")
    # One write, so that lines from items that run side by side stay whole.
    print(f"{head}  {body}".rstrip() + "\n", end="", flush=True)


def step(subject: str, text: str) -> None:
    say("·", DIM, subject, text)
