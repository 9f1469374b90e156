"""The installed program in a real terminal: a private tmux server, real keys, and pictures of what it shows."""

import io
import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from tests.support.program import wait_until

CONFIGURATION = """
set -g status off
set -g escape-time 0
set -g default-terminal tmux-256color
"""
ENDED = "[exit code"


class Terminal:
    """Runs `argv`, then prints its exit code and stays. Use it as a context manager."""

    def __init__(self, *argv, cwd=None, size=(80, 24), env=None):
        self.socket = os.path.join(os.environ["TMUX_TMPDIR"], f"terminal-{os.urandom(3).hex()}")
        configuration = Path(f"{self.socket}.conf")
        configuration.write_text(CONFIGURATION)
        settings = [f"{name}={value}" for name, value in {"COLORTERM": "truecolor", **(env or {})}.items()]
        command = shlex.join(
            ["env", *(f"-u{name}" for name in ("TMUX", "TMUX_PANE", "COLUMNS", "LINES")), *settings, *map(str, argv)]
        )
        script = f'{command}; echo "{ENDED} $?]"; exec cat'
        where = ["-x", size[0], "-y", size[1], "-c", cwd or os.getcwd()]
        self.tmux("-f", configuration, "new-session", "-d", *where, "sh", "-c", script)

    def tmux(self, *args):
        done = subprocess.run(["tmux", "-u", "-S", self.socket, *map(str, args)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def press(self, *keys):
        """Keys by tmux's names: `a`, `Enter`, `Escape`, `Down`, `Space`, `C-p`."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def text(self):
        return self.tmux("capture-pane", "-p")

    def ansi(self):
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def wait_for(self, *patterns, timeout=120):
        """The screen's text, once it matches every one of these regular expressions."""

        def look():
            shown = self.text()
            return all(re.search(pattern, shown) for pattern in patterns) and shown

        return wait_until(look, lambda: f"{patterns} on this screen:\n{self.text()}", timeout)

    def wait_for_exit(self):
        """The exit code, and what is left on the screen."""
        self.wait_for(re.escape(ENDED) + r" \d+\]")
        left, _, code = self.tmux("capture-pane", "-p", "-J").partition(ENDED)
        return int(code.split("]")[0]), left.strip()

    def screenshot(self, path):
        save_picture(self.ansi(), path)

    def close(self):
        self.tmux("kill-server")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 10
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,'Liberation Mono',monospace"
# Lines and blocks are drawn, not set in a font, so that they join up in any viewer. Each is a path in one cell.
STROKES = {
    "─": "M0 9.5H9", "│": "M4.5 0V19", "┄": "M1 9.5h2m3 0h2", "┆": "M4.5 2v5m0 5v5",
    "╭": "M9 9.5Q4.5 9.5 4.5 14V19", "╮": "M0 9.5Q4.5 9.5 4.5 14V19",
    "╰": "M9 9.5Q4.5 9.5 4.5 5V0", "╯": "M0 9.5Q4.5 9.5 4.5 5V0",
    "┌": "M9 9.5H4.5V19", "┐": "M0 9.5H4.5V19", "└": "M9 9.5H4.5V0", "┘": "M0 9.5H4.5V0",
    "├": "M4.5 0V19M4.5 9.5H9", "┤": "M4.5 0V19M0 9.5H4.5", "┬": "M0 9.5H9M4.5 9.5V19", "┴": "M0 9.5H9M4.5 0V9.5",
    "┼": "M0 9.5H9M4.5 0V19",
}  # fmt: skip
FILLS = {"▌": "M0 0h4.5v19H0z", "━": "M0 8h9v3H0z"} | {
    block: f"M0 19h9v-{19 * eighths / 8}H0z" for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)
}


def save_picture(ansi, path):
    """Write a captured screen as `.svg`, or as `.png` by way of rsvg-convert."""
    picture = to_svg(ansi)
    if str(path).endswith(".png"):
        subprocess.run(["rsvg-convert", "-o", str(path)], input=picture.encode(), check=True)
    else:
        Path(path).write_text(picture)


def to_svg(ansi):
    """A self-contained picture with every character on its cell."""
    console = Console(file=io.StringIO())
    lines = Text.from_ansi(ansi.removesuffix("\n")).split("\n", allow_blank=True)
    grounds, figures = [], []
    for row, line in enumerate(lines):
        x, y = 0, row * CELL_HEIGHT
        for words, style, _ in line.render(console):
            ink, ground = _colours(style)
            width = cell_len(words) * CELL_WIDTH
            grounds.append((ground, width, f'<rect x="{x}" y="{y}" width="{width}" height="19" fill="{ground}"/>'))
            figures += _figures(words, x, y, ink, style)
            x += width
    backdrop = max({each[0] for each in grounds}, key=lambda colour: sum(w for c, w, _ in grounds if c == colour))
    width = max(line.cell_len for line in lines) * CELL_WIDTH + 2 * MARGIN
    height = len(lines) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
            f' viewBox="0 0 {width} {height}">',
            f'<rect width="{width}" height="{height}" rx="8" fill="{backdrop}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" font-family="{FONTS}" font-size="15">',
            '<g shape-rendering="crispEdges">',
            *(shape for colour, _, shape in grounds if colour != backdrop),
            "</g>",
            *figures,
            "</g></svg>\n",
        ]
    )


def _colours(style):
    ink = style.color.get_truecolor().hex if style and style.color and not style.color.is_default else "#dddddd"
    ground = style.bgcolor.get_truecolor().hex if style and style.bgcolor and not style.bgcolor.is_default else "#000"
    return (ground, ink) if style and style.reverse else (ink, ground)


def _figures(words, x, y, ink, style):
    weight = ' font-weight="bold"' if style and style.bold else ""
    for piece in re.findall(r"[!-~]+|─+| +|.", words):
        width = cell_len(piece) * CELL_WIDTH
        if piece[0] in STROKES:
            path = f"M0 9.5H{width}" if piece[0] == "─" else STROKES[piece]
            yield f'<path transform="translate({x} {y})" d="{path}" stroke="{ink}" fill="none"/>'
        elif piece in FILLS:
            yield f'<path transform="translate({x} {y})" d="{FILLS[piece]}" fill="{ink}"/>'
        elif piece.strip():
            yield f'<text x="{x}" y="{y + 14.5}" textLength="{width}" fill="{ink}"{weight}>{escape(piece)}</text>'
        x += width
