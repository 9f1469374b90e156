"""A run that ended with no report: a dry run, one stopped before authorization, or one that could not begin."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from app.farewell import ending
from app.screens.base import RunScreen
from engine.conduct.view import RunView
from widgets import look
from widgets.prose import Prose
from widgets.wave_dag import WaveDag


class EndedScreen(RunScreen):
    HELP = "No lane ran, and nothing in the repository has changed."

    def __init__(self) -> None:
        super().__init__()
        self._words, self._dag = Prose(), WaveDag()

    def body(self) -> ComposeResult:
        with VerticalScroll(self._words, classes="panel padded") as panel:
            panel.border_title = "The run has ended"
        yield self._dag

    def show(self, view: RunView) -> None:
        said = look.text(view.error, f"bold {look.BAD}") if view.error else look.text(ending(view), "bold")
        lacks = [f"{fleet}: {probe.detail}" for fleet, probe in view.probes.items() if view.error and probe.detail]
        notes = [*lacks, *(view.plan.assumptions if view.plan else ())]
        self._words.update(Content("\n").join([said, Content(), *(look.text(f"• {note}") for note in notes)]))
        self._dag.display = bool(view.plan)
        if view.plan:
            self._dag.show(view.plan)
