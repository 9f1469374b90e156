"""Authorize: the whole plan on one screen, derived again at each key."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from app.draft import Draft
from app.screens.base import RunScreen
from app.screens.dialogs import Choice, Choose, Confirm, Reader
from engine.conduct.view import RunView
from engine.plan.model import MEANINGS, SCHEDULE, Exclusion, Reason
from widgets import look
from widgets.budget import BudgetDials
from widgets.contention_map import ContentionMap
from widgets.fleet_table import FleetTable, about
from widgets.fork_list import ForkList, explained
from widgets.plan_remarks import PlanRemarks, summary
from widgets.prose import Preview
from widgets.table import Table
from widgets.wave_dag import WaveDag

_PREVIEWED, _READ = 60, 2000


class AuthorizeScreen(RunScreen):
    HELP = """
    This is the whole plan. Nothing starts until you authorize it, and each fleet then still asks at its own gate.

    Waves run from left to right. A fleet's number is the depth of its queue, and ×2 is how many slots it may hold.

    Each change derives the plan again, and marks what moved with *. A fork that you leave takes its recommendation.
    """
    AUTO_FOCUS = "FleetTable"
    BINDINGS = [
        Binding("a", "authorize", "authorize", tooltip="Authorize this plan"),
        Binding("space", "trim", "trim", tooltip="Trim this fleet, or bring it back"),
        Binding("enter", "inspect", "queue", tooltip="Show this fleet's queue, or why it is out"),
        Binding("plus,equals_sign,right", "tune('slots', 1)", show=False, tooltip="Add a slot"),
        Binding("minus,left", "tune('slots', -1)", show=False, tooltip="Take a slot away"),
        Binding("right_square_bracket", "tune('max_fleets', 1)", show=False, tooltip="Raise the cap on fleets"),
        Binding("left_square_bracket", "tune('max_fleets', -1)", show=False, tooltip="Lower the cap on fleets"),
        Binding("greater_than_sign", "tune('wall_clock_s', 1)", show=False, tooltip="Lengthen the wall clock"),
        Binding("less_than_sign", "tune('wall_clock_s', -1)", show=False, tooltip="Shorten the wall clock"),
        Binding("f", "forks", "forks", tooltip="Go to the forks, or back to the fleets"),
        Binding("w", "warnings", "warnings", tooltip="Read every warning"),
        Binding("u", "reset", "undo all", tooltip="Undo every change to the plan"),
    ]

    draft: Draft

    def __init__(self) -> None:
        super().__init__()
        self._dag, self._fleets = WaveDag(), FleetTable()
        self._contention, self._forks = ContentionMap(), ForkList()
        self._queue, self._remarks = Preview(), PlanRemarks()
        self._drafted = False

    def body(self) -> ComposeResult:
        yield self._dag
        with Horizontal(id="plan"):
            with Vertical(id="roster"):
                yield self._fleets
                yield VerticalScroll(self._queue, id="queue", classes="panel padded", can_focus=False)
            with Vertical(id="limits"):
                yield BudgetDials(classes="padded boxed")
                yield self._contention
        yield BudgetDials(classes="padded one-line")
        yield self._forks
        yield self._remarks

    def show(self, view: RunView) -> None:
        if not self._drafted:
            self._drafted = True
            self.draft = Draft(view.setup.config.fleets, view.probes, view.setup.choices)
            self._redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._remarks.fit)
        self.call_after_refresh(self.on_table_highlighted)

    def _redraw(self, said: str = "", tuned: str | None = None) -> None:
        draft = self.draft
        self._dag.show(draft.plan, moved=draft.moved)
        for dials in self.query(BudgetDials):
            dials.show(draft.plan, tuned)
        self._fleets.show_plan(draft.roster, draft.probes, draft.plan, draft.moved)
        self.on_table_highlighted()  # now, so that one frame shows it all
        self._contention.show(draft.plan)
        self._forks.show_forks(draft.plan.forks, draft.choices.forks)
        moves = "; ".join(f"{fleet} {how}" for fleet, how in draft.moved.items()) or "no lane moves"
        self._remarks.show(self.current_view.setup, draft.plan)
        if said:
            self._remarks.say(f"* {said}: {moves}")
        if self._forks.has_focus and not draft.plan.forks:
            self._fleets.focus()
        self.refresh_bindings()

    def on_table_highlighted(self) -> None:
        if standing := self._fleets.current:
            self._dag.point_at(standing.fleet.name)
            if self.has_class("-tall"):
                panel, title = self.query_one("#queue"), look.line(standing.fleet.name)
                if panel.border_title != title.markup:  # setting it repaints the panel
                    panel.border_title = title
                self._queue.update(about(standing, self.draft.plan, _PREVIEWED))

    def on_table_clicked(self, message: Table.Clicked) -> None:
        (self.action_explain if message.table is self._forks else self.action_trim)()

    def on_fork_list_answered(self, message: ForkList.Answered) -> None:
        self._answer(message.fork.id, message.option)

    def _answer(self, fork: str, option: str) -> None:
        self.draft.answer(fork, option)
        self._redraw(f"{option} ({MEANINGS[option]})")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if not self._drafted:
            return False
        if action in ("trim", "inspect"):
            return not self._forks.has_focus
        if action == "forks":
            return bool(self.draft.plan.forks)
        if action == "warnings":
            return bool(self._remarks.warnings)
        if action == "reset":
            return self.draft.choices != self.current_view.setup.choices
        return super().check_action(action, parameters)

    def action_trim(self) -> None:
        if not (standing := self._fleets.current):
            return
        name, place = standing.fleet.name, standing.place
        if not isinstance(place, Exclusion) or place.reason is Reason.TRIMMED:
            self.draft.toggle_trim(name)
            self._redraw("Trim undone" if isinstance(place, Exclusion) else "Trim")
        elif place.reason is Reason.UNKNOWN_DEPTH:
            self._answer(f"depth:{name}", SCHEDULE)
        else:
            hints = {Reason.CAP: "Raise the cap with ], or trim another. ", Reason.CI_TRUST: "The CI fork decides. "}
            self._remarks.say(f"{name} is out. {hints.get(place.reason, '')}{place.detail}")

    def action_tune(self, field: str, step: int) -> None:
        if self.draft.tune(field, step):
            self._redraw("Budget", tuned=field)
        else:
            self._remarks.say(f"That is the {'most' if step > 0 else 'least'} it can be.")

    def action_reset(self) -> None:
        self.draft.reset(self.current_view.setup.choices)
        self._redraw("Undone")

    def action_forks(self) -> None:
        (self._fleets if self._forks.has_focus else self._forks).focus()

    def action_inspect(self) -> None:
        if standing := self._fleets.current:
            self.app.push_screen(Reader(standing.fleet.name, about(standing, self.draft.plan, _READ)))

    def action_explain(self) -> None:
        fork = self._forks.items[self._forks.cursor]
        choices = (Choice(str(number), option) for number, option in enumerate(fork.options, 1))
        self.app.push_screen(
            Choose(fork.id, explained(fork), *choices),
            lambda key: self._answer(fork.id, fork.options[int(key) - 1]) if key else None,
        )

    def action_warnings(self) -> None:
        self.app.push_screen(Reader("Warnings", Content("\n").join(self._remarks.warnings)))

    def action_authorize(self) -> None:
        choices, plan = self.draft.choices, self.draft.plan
        if plan.over_cap:
            remedy = f"{plan.over_cap}\n\nTrim a fleet with space, or raise the cap with ]."
            self.app.push_screen(Reader("The plan is over the cap", remedy))
            return

        def decide(yes: bool | None) -> None:
            if yes:
                self.steer(lambda steering: steering.authorize(choices))

        words = summary(self.current_view.setup, plan, choices.forks)
        self.app.push_screen(Confirm(words, title="Authorize this plan?", yes="authorize"), decide)
