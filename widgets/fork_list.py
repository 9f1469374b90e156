"""The plan's forks, each with its options and recommendation."""

from collections.abc import Collection, Sequence

from textual.binding import Binding
from textual.content import Content
from textual.message import Message

from engine.plan.model import CI_TRUST, MEANINGS, Fork
from widgets import look
from widgets.table import Column, Table

_WIDEST_QUESTION, _OPTIONS_WIDTH = 110, 36
_COLUMNS = [Column("", _WIDEST_QUESTION), Column("", 60, rigid=True), Column("", 0)]
_OPTION_WIDTH = 13
_IN_BRIEF = {
    CI_TRUST: "CI is red. How should the run go on?",
    "depth": "Depth unknown. Run {fleet}?",
    "reprobe": "Nothing to land yet. Probe {fleet} again?",
}
"""By a fork's kind, for a row that has no room for its question."""


class ForkList(Table[Fork]):
    """It shows the answer that the plan applies, and where there is room whether the operator gave it."""

    BINDINGS = [
        Binding("right,space", "turn(1)", "answer", key_display="←→", tooltip="Take this fork's next option"),
        Binding("left", "turn(-1)", show=False),
        Binding("enter", "screen.explain", "explain", tooltip="Read this fork, and what each option does"),
    ]

    class Answered(Message):
        def __init__(self, fork: Fork, option: str) -> None:
            super().__init__()
            self.fork, self.option = fork, option

    def __init__(self) -> None:
        super().__init__(_COLUMNS, self._fork_cells, lambda fork: fork.id, classes="panel")
        self.border_title = "Forks"
        self.border_subtitle = "★ recommended · f to read and answer"
        self._answered: Collection[str] = ()

    def show_forks(self, forks: Sequence[Fork], answered: Collection[str]) -> None:
        """`answered` are the ids of the forks that the operator answered."""
        self._answered = answered
        self.display = bool(forks)
        self.show(forks)

    def action_turn(self, step: int) -> None:
        if fork := self.current:
            turned = fork.options.index(_applied(fork)) + step
            self.post_message(self.Answered(fork, fork.options[turned % len(fork.options)]))

    def _fork_cells(self, fork: Fork) -> list[Content]:
        whose = "your answer" if fork.id in self._answered else "by default"
        options = Content("  ").join(_option(fork, option) for option in fork.options).pad_right(1)
        meaning = look.line(f"{whose}: {MEANINGS[_applied(fork)]}", look.MUTED)
        return [self._question(fork), options, meaning if self.screen.has_class("-wide") else Content()]

    def _question(self, fork: Fork) -> Content:
        whole = look.line(fork.question)
        if whole.cell_length <= min(self.size.width - _OPTIONS_WIDTH, _WIDEST_QUESTION):
            return whole
        kind, _, fleet = fork.id.partition(":")
        return look.line(_IN_BRIEF[kind].format(fleet=fleet))

    def on_resize(self) -> None:
        self.show(self.items)


def explained(fork: Fork) -> Content:
    """The whole question, and what each option does."""
    options = (look.fit(_option(fork, option), _OPTION_WIDTH, pad=True) + MEANINGS[option] for option in fork.options)
    return Content("\n").join([look.text(fork.question), Content(), *options])


def _applied(fork: Fork) -> str:
    return fork.answer or fork.recommended


def _option(fork: Fork, option: str) -> Content:
    glyph, style = ("●", look.KEY) if option == _applied(fork) else ("○", look.MUTED)
    return Content.styled(f"{glyph} {option}{'★' * (option == fork.recommended)}", style)
