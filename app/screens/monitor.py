"""The live run: waves, budget, lanes and their terminals, and what needs the operator."""

from collections import defaultdict

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.timer import Timer

from app.screens.dialogs import Confirm, Reader
from app.screens.gate_round import GateRoundScreen
from app.screens.lane import LaneScreen
from app.screens.monitor_alerts import Alerts
from engine.conduct.view import RunView
from widgets.budget import BudgetGauges
from widgets.feed import Feed, feed_line
from widgets.gate_draft import Draft, answerable
from widgets.key_order import in_order
from widgets.lane_list import has_ended
from widgets.wave_dag import WaveDag

_REST_S = 0.3


class MonitorScreen(LaneScreen):
    HELP = """
    The run as it is now. Lanes that need you come first, and the line at the top gives the key that deals with them.
    Each pane is a lane's own terminal, titled with its state, the slots that it holds of its allocation, its items
    done and its time. The keys act on the lane marked ▸.
    """
    BINDINGS = in_order(
        [
            Binding("g", "gates", "gates", tooltip="Answer the open round, or a parked lane"),
            Binding("c", "proceed", "go on", tooltip="Go on without the parked lanes"),
            Binding("o", "open_round", "open round", tooltip="Open the gate round without waiting for the other lanes"),
            Binding("f", "feed", "events", show=False, tooltip="Read the events in full"),
        ]
    )

    def __init__(self) -> None:
        super().__init__()
        self._drafts: defaultdict[int, Draft] = defaultdict(Draft)
        self._alerts = Alerts(self)
        self._pointing: Timer | None = None
        self._dag, self._gauges, self._feed = WaveDag(), BudgetGauges(), Feed()

    def body(self) -> ComposeResult:
        yield self.banner
        yield self._dag
        yield self._gauges
        yield Container(self.lanes, self.grid, self._feed, id="lanes")

    def show(self, view: RunView) -> None:
        if view.plan:
            self._dag.show(view.plan, view.lanes)
        self._gauges.show(view)
        self._feed.show(view.feed)
        super().show(view)
        self._alerts.announce(view)

    def on_table_highlighted(self) -> None:
        """Redrawing the DAG costs more than all the rest, so it waits until the cursor rests."""
        if self._pointing:
            self._pointing.stop()
        fleet = self.lanes.current.fleet if self.lanes.current else None
        self._pointing = self.set_timer(_REST_S, lambda: self._dag.point_at(fleet))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        view = self.view
        applies = {
            "gates": view and answerable(view),
            "proceed": view and view.last_call,
            "open_round": view and any(not gate.round and not gate.parked for gate in view.gates),
            "feed": view and view.feed,
        }
        return bool(applies[action]) if action in applies else super().check_action(action, parameters)

    async def action_gates(self) -> None:
        """Start with the selected lane's gate, unless that is parked while others wait."""
        gates, lane = answerable(self.view) if self.view else [], self.lanes.current
        own = (gate.id for gate in gates if lane and gate.fleet == lane.fleet and gate.parked == gates[0].parked)
        await self.app.push_screen(GateRoundScreen(self._drafts, next(own, None)), self._back_from_round)

    async def action_open_round(self) -> None:
        self.steer(lambda steering: steering.open_round())
        early = (gate.id for gate in (self.view.gates if self.view else []) if not gate.round and not gate.parked)
        await self.app.push_screen(GateRoundScreen(self._drafts, next(early, None)), self._back_from_round)

    def _back_from_round(self, _: None) -> None:
        """Show the lanes that the answers set to work, not one that ended before."""
        if self.lanes.current and has_ended(self.lanes.current) and not self.has_class("-zoomed"):
            self.lanes.go_to(0)

    def action_proceed(self) -> None:
        question = Confirm(
            "They can no longer be answered in this run. Their questions go into the report, and their work is kept.",
            title="Go on without the parked lanes?",
            yes="go on",
        )
        self.app.push_screen(question, lambda sure: self.steer(lambda it: it.proceed()) if sure else None)

    def action_feed(self) -> None:
        lines = reversed(self.view.feed if self.view else [])
        self.app.push_screen(Reader("Events, latest first", Content("\n").join(map(feed_line, lines))))
