"""Work does not grow with the record or the crew. Counted in SQLite's steps and tmux's calls, not in time."""

import subprocess
import sys
from pathlib import Path

from engine.crew import broker, courier, inspection, lifecycle, placing
from engine.hosts.tmux import panes
from engine.hosts.tmux.command import MARK, OwnedPane
from tests.support.program import wait_until

BACKLOG = 20_000


def fill(crew, member, acked_at=None):
    with crew.store.transaction() as db:
        db.executemany(
            "INSERT INTO messages (sender, recipient, kind, sent_at, noticed_at, acked_at, text)"
            " VALUES (?, ?, 'text', 1, 1, ?, 'x')",
            [(crew.director.id, member.id, acked_at)] * BACKLOG,
        )


def steps(store, work):
    ticks = []
    store.db.set_progress_handler(lambda: ticks.append(1), 1)
    work()
    store.db.set_progress_handler(None, 1)
    return len(ticks)


def test_acknowledged_messages_cost_nothing_and_a_preview_reads_only_the_new_ones(crew):
    store, member = crew.store, crew.recorder()
    fill(crew, member, acked_at=1)
    assert steps(store, lambda: (broker.poll(store, member), inspection.roster(store, member.crew))) < 1000
    fill(crew, member)
    assert steps(store, lambda: (broker.send(store, crew.director, member.id, "x"), courier._due(store, member))) < 1000
    assert "1 message waiting" in crew.lines(member, 1)[0]
    told = wait_until(lambda: store.db.execute("SELECT count(*) FROM messages WHERE previews").fetchone()[0])
    assert (told, crew.status(member).unread) == (1, BACKLOG + 1)


def test_a_handover_is_bounded_however_short_the_messages(private):
    old = private.add(lane=True)
    fill(private, old, acked_at=1)
    new = lifecycle.replace_member(private.store, private.director, old.id)
    assert Path(new.folder, "handover.md").stat().st_size < 60_000


def test_many_panes_are_captured_in_a_few_calls_each_with_its_own_text(crew, monkeypatch):
    def window(n):
        return ["new-window", "-dP", "-F", f"#{{pane_id}} {MARK}", "sh", "-c", f"echo {n}; exec cat", ";"]

    opened = crew.terminal.tmux(*(word for n in range(90) for word in window(n)))
    many = [OwnedPane(crew.terminal.socket, *line.split()) for line in opened.splitlines()]
    crew.terminal.tmux("kill-pane", "-t", many[5].id)
    expected = {pane: [str(n)] for n, pane in enumerate(many) if n != 5}
    wait_until(lambda: panes.last_lines(many, 20) == expected)
    calls, real = [], panes.tmux
    monkeypatch.setattr(panes, "tmux", lambda *args: calls.append(args) or real(*args))
    panes.last_lines([*many, placing.placed(crew.director)], 20)
    assert len(calls) == 3


def test_the_directors_frequent_calls_load_no_third_party_package(crew):
    commands = ["member create --name=a -- cat", "member list", "member capture 2", "fleet capture"]
    script = f"""
import sys
before = set(sys.modules)
from app.cli import main
assert not any(main(command.split()) for command in {commands})
print(*sorted({{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "app engine"
