"""The plan's forks, each with its options and recommendation."""

from collections.abc import Collection, Sequence

from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widgets import OptionList

from engine.plan.model import MEANINGS, Fork
from engine.text import count
from widgets import look

_LONGEST_QUESTION = 300


class ForkList(OptionList):
    """It shows the answer that the plan applies, and says whether the operator gave it."""

    BINDINGS = [
        Binding("right,space,enter", "turn(1)", "answer", key_display="←→", tooltip="Take the fork's next option"),
        Binding("left", "turn(-1)", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]

    class Answered(Message):
        def __init__(self, fork: Fork, option: str) -> None:
            super().__init__()
            self.fork, self.option = fork, option

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Forks"
        self.auto_links = False
        self._forks: Sequence[Fork] = ()
        self._prompts: list[Content] = []

    def show(self, forks: Sequence[Fork], answered: Collection[str]) -> None:
        """`answered` are the ids of the forks that the operator answered."""
        self._forks = forks
        self.display = bool(forks)
        self.border_subtitle = f"{count(len(forks), 'fork')}{'' if len(forks) < 2 else ', ↑↓ for each'} · f to answer"
        prompts = [_prompt(index, fork, fork.id in answered) for index, fork in enumerate(forks)]
        if prompts != self._prompts:
            held, self._prompts = self.highlighted or 0, prompts
            self.set_options(prompts)
            self.highlighted = min(held, len(forks) - 1) if forks else None

    def action_turn(self, step: int) -> None:
        if self.highlighted is not None:
            fork = self._forks[self.highlighted]
            chosen = fork.options.index(fork.answer or fork.recommended)
            self.action_answer(self.highlighted, (chosen + step) % len(fork.options))

    def action_answer(self, index: int, option: int) -> None:
        self.post_message(self.Answered(self._forks[index], self._forks[index].options[option]))


def _prompt(index: int, fork: Fork, answered: bool) -> Content:
    chosen = fork.answer or fork.recommended
    options = [
        Content.styled(
            f"{'●' if option == chosen else '○'} {option}", look.KEY if option == chosen else look.MUTED
        ).stylize(Style.from_meta({"@click": f"answer({index}, {number})"}))
        for number, option in enumerate(fork.options)
    ]
    whose = "your answer" if answered else "recommended"
    advice = f" ({fork.recommended} is recommended)" if chosen != fork.recommended else ""
    return Content.assemble(
        look.line(fork.question, width=_LONGEST_QUESTION),
        "\n  ",
        Content("  ").join(options),
        (f"   {whose}: {MEANINGS[chosen]}{advice}", look.MUTED),
    )
