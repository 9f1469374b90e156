"""The gate round: every gate that can be answered, one in hand at a time."""

from collections import defaultdict

from textual.app import ComposeResult
from textual.binding import Binding

from app.screens.base import RunScreen
from app.screens.dialogs import Confirm, Reader
from app.screens.diff import DiffScreen
from engine.conduct.view import GateItem, GateView, RunView
from widgets.gate_card import GateCard
from widgets.gate_choices import OPTION_KEYS, in_full
from widgets.gate_draft import Draft, answerable
from widgets.gate_tabs import GateTabs
from widgets.key_order import in_order


class GateRoundScreen(RunScreen):
    HELP = """
    Each gate is a fleet's own question, in its own words. Nothing is chosen for you, and nothing times out. What you
    have chosen is kept if you leave (a * marks it), and goes to the lane only on enter. Parking stalls that lane
    alone; you can still answer it until the lander starts or the run ends.
    """
    AUTO_FOCUS = ""
    BINDINGS = in_order(
        [
            Binding("enter", "send", "send", tooltip="Send the answer, and go to the next gate"),
            Binding("p", "park", "park", tooltip="Park this lane, and go to the next gate"),
            Binding("right,l", "step(1)", "gate", key_display="←→", tooltip="Go to the previous or the next gate"),
            Binding("left,h", "step(-1)", show=False),
            Binding("d", "diff", "diff", tooltip="See the diff of the item under the cursor"),
            Binding("escape", "dismiss", "back", tooltip="Go back to the lanes; drafts are kept"),
            Binding("v", "view", "in full", tooltip="Read the option or item under the cursor in full"),
            Binding("space", "toggle_row", show=False, tooltip="Choose the option, or tick the item, under the cursor"),
            Binding("a", "tick_all", show=False, tooltip="Tick every item, or none"),
            Binding("t", "focus_text", show=False, tooltip="Add your own words to the answer"),
            Binding("f", "page(1)", show=False, tooltip="Page forward through the gate's text"),
            Binding("b", "page(-1)", show=False, tooltip="Page back through the gate's text"),
            *(Binding(key, f"choose({index})", show=False) for index, key in enumerate(OPTION_KEYS)),
        ]
    )

    def __init__(self, drafts: defaultdict[int, Draft], first: int | None) -> None:
        """`drafts` outlives the screen. `first` is the gate to start with."""
        super().__init__()
        self._drafts = drafts
        self._in_hand = first
        self._gates: list[GateView] = []
        self._tabs = GateTabs()
        self._card = GateCard()
        self._card.display = False

    def body(self) -> ComposeResult:
        yield self._tabs
        yield self._card

    def show(self, view: RunView) -> None:
        self._gates = [gate for gate in answerable(view) if not self._drafts[gate.id].sent]
        gate = next((gate for gate in self._gates if gate.id == self._in_hand), None)
        if any(each.id == self._in_hand and not (each.round or each.parked) for each in view.gates):
            return  # its round is being opened
        if not gate and self._in_hand and not self._drafts[self._in_hand].sent and self._card.gate:
            # The operator may be in the middle of typing, and those keys must not land on another gate.
            self._in_hand = None
            self.app.push_screen(Reader("This gate has closed", "It was answered elsewhere, or its lane has ended."))
        self._take_in_hand(gate or next(iter(self._gates), None))

    def _take_in_hand(self, gate: GateView | None) -> None:
        another = gate and (not self._card.gate or gate.id != self._card.gate.id or not self._card.display)
        self._in_hand = gate.id if gate else None
        self._tabs.show(self._gates, gate, self._drafts)
        self._card.display = bool(gate)
        if gate and self.view:
            log = next(lane.log for lane in self.view.lanes if lane.fleet == gate.fleet)
            self._card.show(gate, self._drafts[gate.id], log)
        if another:
            self.action_focus_choices()
        self.refresh_bindings()

    @property
    def _gate(self) -> GateView:
        assert self._card.gate
        return self._card.gate

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        gate, row = self._card.display and self._card.gate, self._card.choices.current
        applies = {
            **dict.fromkeys(("send", "choose", "focus_text", "page"), True),
            **dict.fromkeys(("view", "toggle_row"), row is not None),
            "park": gate and not (gate.parked or self._card.draft.parked),
            "step": len(self._gates) > 1,
            "diff": isinstance(row, GateItem) and row.commit,
            "tick_all": gate and gate.items,
        }
        return bool(gate and applies[action]) if action in applies else super().check_action(action, parameters)

    def on_table_highlighted(self) -> None:
        self.refresh_bindings()

    def on_gate_tabs_picked(self, event: GateTabs.Picked) -> None:
        self._take_in_hand(next((gate for gate in self._gates if gate.id == event.gate_id), self._gate))

    def action_step(self, step: int) -> None:
        self._take_in_hand(self._gates[(self._gates.index(self._gate) + step) % len(self._gates)])

    def action_focus_choices(self) -> None:
        self.set_focus(self._card.choices if self._card.choices.display else self._card.words)

    def action_focus_text(self) -> None:
        self.set_focus(self._card.free_text)

    def action_page(self, pages: int) -> None:
        words = self._card.words
        words.scroll_relative(y=pages * max(words.size.height - 1, 1), animate=False, immediate=True)

    def action_choose(self, index: int) -> None:
        for option in self._gate.options[index : index + 1]:
            self._card.draft.choose(option)
            self._card.show_draft()

    def action_toggle_row(self) -> None:
        self._card.choices.toggle()

    def action_tick_all(self) -> None:
        self._card.draft.tick_all(self._gate)
        self._card.show_draft()

    def action_view(self) -> None:
        if row := self._card.choices.current:
            self.app.push_screen(Reader("Item" if isinstance(row, GateItem) else "Option", in_full(row)))

    def action_diff(self) -> None:
        if self.view and isinstance(item := self._card.choices.current, GateItem) and item.commit:
            self.app.push_screen(DiffScreen(self.view.setup.root, self.view.setup.base, item.commit, item.id))

    def action_send(self) -> None:
        gate, draft = self._gate, self._card.draft
        draft.text = self._card.free_text.text
        if gaps := draft.gaps(gate):
            question = Confirm(" ".join(gaps), title=f"Send this to {gate.fleet}?", yes="send it as it is")
            self.app.push_screen(question, lambda sure: self._send(gate, draft) if sure else None)
        else:
            self._send(gate, draft)

    def _send(self, gate: GateView, draft: Draft) -> None:
        option, text = draft.option, draft.text if draft.text.strip() else None
        items = [item.id for item in gate.items if item.id in draft.items]

        def refused() -> None:
            draft.sent = False
            self._show_again()

        draft.sent = True
        self.steer(lambda steering: steering.answer(gate.id, option, items, text), self._close_if_done, refused)
        self._move_on(gate)

    def action_park(self) -> None:
        gate, draft = self._gate, self._card.draft

        def refused() -> None:
            draft.parked = False
            self._show_again()

        draft.parked = True
        self.steer(lambda steering: steering.park(gate.id), self._close_if_done, refused)
        self._move_on(gate)

    def _awaiting(self) -> list[GateView]:
        """Parked gates count only at the last call, when they are what the run waits for."""
        last_call = self.view and self.view.last_call
        return [
            gate
            for gate in self._gates
            if not self._drafts[gate.id].sent and (last_call or not (gate.parked or self._drafts[gate.id].parked))
        ]

    def _move_on(self, done: GateView) -> None:
        awaiting = [gate.id for gate in self._awaiting()]
        every = [gate.id for gate in self._gates]
        later = every[every.index(done.id) + 1 :] if done.id in every else []
        self._in_hand = next((id for id in later + awaiting if id in awaiting), self._in_hand)
        self._show_again()

    def _show_again(self) -> None:
        if self.view and self.is_attached:
            self.show(self.view)

    def _close_if_done(self) -> None:
        in_hand = self._in_hand and not self._card.draft.parked and self._card.draft.begun
        if self.is_attached and self.is_active and not self._awaiting() and not in_hand:
            self.dismiss()
