"""The words about a plan: its warnings, what the last key did, and what authorizing it means."""

from collections.abc import Collection

from textual.content import Content

from engine.conduct.view import Setup
from engine.plan.model import MEANINGS, Plan
from engine.text import count, duration
from widgets import look
from widgets.prose import Prose

_WARNINGS_WHEN_SHORT, _WARNINGS_WHEN_TALL = 1, 5
_ADVICE = Content.assemble(("Press ", look.MUTED), ("a", look.KEY), (" to authorize this plan.", look.MUTED))


class PlanRemarks(Prose):
    """The warnings that fit, over a line on the last key."""

    def __init__(self) -> None:
        super().__init__()
        self.warnings: list[Content] = []
        self._over_cap: str | None = None
        self._said = _ADVICE

    def show(self, setup: Setup, plan: Plan) -> None:
        behind = [f"{setup.base_branch} is {count(setup.behind, 'commit')} behind its remote."] if setup.behind else []
        self.warnings = [Content.assemble(("! ", look.WARN), look.line(words)) for words in (*behind, *plan.warnings)]
        self._over_cap = plan.over_cap
        self.fit()

    def say(self, words: str) -> None:
        self._said = look.line(words, look.WARN)
        self.fit()

    def fit(self) -> None:
        """Call it when the screen has been resized."""
        width = self.screen.size.width - 2
        if self._over_cap:
            self.update(look.line(f"✗ Over the cap: {self._over_cap}", f"bold {look.BAD}", 3 * width))
            return
        shown = self.warnings[: _WARNINGS_WHEN_TALL if self.screen.has_class("-tall") else _WARNINGS_WHEN_SHORT]
        if more := len(self.warnings) - len(shown):
            tail = Content.assemble("  ", ("w", look.KEY), (f" {more} more", look.MUTED))
            shown[-1] = look.fit(shown[-1], width - tail.cell_length) + tail
        self.update(Content("\n").join(look.fit(line, width) for line in (*shown, self._said)))


def summary(setup: Setup, plan: Plan, answered: Collection[str]) -> Content:
    """What the operator is about to authorize. `answered` are the ids of the forks that they answered."""
    budget = plan.budget
    lines = [
        look.text(f"{count(len(plan.lanes), 'lane')} on {setup.base_branch}@{setup.base[:7]}", "bold"),
        look.text(", ".join(lane.fleet for lane in plan.lanes) or "The run will end at once.", look.MUTED),
        Content(f"\n{count(budget.slots, 'slot')}, one pass, no new wave after {duration(budget.wall_clock_s)}."),
        *(
            look.text(f"By default, {fork.id}: {MEANINGS[fork.recommended]}.")
            for fork in plan.forks
            if fork.id not in answered
        ),
        Content("This is a dry run: no lane will start." if setup.dry_run else "Nothing merges unless you tick it."),
    ]
    return Content("\n").join(lines)
