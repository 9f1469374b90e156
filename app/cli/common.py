"""What the command modules share. Standard library only."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable, Iterable, Sequence

from engine.text import one_line, visible

Handler = Callable[[Namespace], int | None]


def handle(parser: ArgumentParser, handler: Handler) -> ArgumentParser:
    """Make `handler` run the command. Every command takes `--json`."""
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(handler=handler)
    return parser


def actions(parser: ArgumentParser) -> "_SubParsersAction[ArgumentParser]":
    """The place for a command group's actions."""
    return parser.add_subparsers(metavar="ACTION", required=True)


def action(group: "_SubParsersAction[ArgumentParser]", name: str, handler: Handler, summary: str) -> ArgumentParser:
    return handle(group.add_parser(name, help=summary, description=summary), handler)


def seconds(text: str) -> float:
    """The argument type of `--wait`."""
    value = float(text)
    if not value >= 0:
        raise ArgumentTypeError("must be 0 or more seconds")
    return value


def emit(args: Namespace, data: object, text: str | Callable[[], str] = "") -> None:
    """Print `data` under `--json`, else `text` with control characters made visible."""
    if args.json:
        print(json.dumps(data))
    elif shown := text if isinstance(text, str) else text():
        print(visible(shown))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned plain text. None shows as a dash."""
    cells = [list(header), *([one_line("-" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
