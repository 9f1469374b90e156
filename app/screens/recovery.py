"""The three decisions about a whole run that any screen offers: resume it, lift its halt, stop it."""

from app.screens.base import RunScreen
from app.screens.dialogs import Choice, Choose, Confirm
from engine.conduct.view import RunView
from engine.text import count
from widgets.notices import conductor_is_dead, violation_line


def resume(screen: RunScreen, view: RunView, *, merged_by_me: bool = False) -> None:
    """One key, unless lanes have lost their panes."""

    def decide(key: str | None) -> None:
        if key:
            screen.steer(lambda steering: steering.resume(merged_by_me=merged_by_me, replace_lost=key == "r"))

    def offer(lost: list[str]) -> None:
        if lost:
            screen.app.push_screen(_about_lost(lost, halted=view.phase == "halted" and not merged_by_me), decide)
        else:
            decide("c")

    console = screen.console
    console.in_background(lambda: console.steer(view.run, lambda steering: steering.lost_lanes()), offer)


def _about_lost(lost: list[str], *, halted: bool) -> Choose:
    who = f"{count(len(lost), 'lane has lost its pane', 'lanes have lost their panes')}: {', '.join(lost)}."
    if halted:
        how = "No new member can start in a halted run. If the merge was yours, cancel and press M."
        choices = []
    else:
        how = "A new member carries on in the same worktree, unless the lane was parked."
        choices = [Choice("r", "resume with new members")]
    words = f"{who}\n\n{how} Without a new member, a lane ends as it is and keeps its work."
    return Choose("Resume the run", words, *choices, Choice("c", "resume without"))


def merged_by_me(screen: RunScreen, view: RunView) -> None:
    def decide(yes: bool | None) -> None:
        if yes and conductor_is_dead(view):
            resume(screen, view, merged_by_me=True)
        elif yes:
            screen.steer(lambda steering: steering.resume(merged_by_me=True))

    listed = "\n".join(f"• {violation_line(each)}" for each in view.violations)
    words = f"Lane work reached {view.setup.base_branch}:\n\n{listed}\n\nIf you merged all of it, the run can go on."
    screen.app.push_screen(Confirm(words, title="Was the merge yours?", yes="yes, go on"), decide)


def stop(screen: RunScreen, view: RunView) -> None:
    def decide(key: str | None) -> None:
        if key:
            screen.steer(lambda steering: steering.stop(now=key == "K"))

    if view.plan:
        words = (
            "Nothing more is scheduled. Lanes that have not begun work are parked, the others finish, and the report "
            "is written. Stopping now also closes their panes.\n\nAll work is kept either way."
        )
        choices = [Choice("y", "stop"), Choice("K", "stop now")]
    else:
        words, choices = "No lane has started, so there will be no report.", [Choice("y", "stop")]
    screen.app.push_screen(Choose(f"Stop run {view.run}?", words, *choices), decide)
