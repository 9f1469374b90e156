"""What the crew commands share. Standard library only."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction

from app.cli.common import Handler, action
from engine.crew import registry
from engine.errors import BAD_USAGE, UserError
from engine.files import read_document
from engine.limits import refuse_oversize
from engine.store.database import Store


def crew_action(
    group: "_SubParsersAction[ArgumentParser]", name: str, handler: Handler, summary: str
) -> ArgumentParser:
    """An action whose caller is a member."""
    parser = action(group, name, handler, summary)
    parser.add_argument("--as", dest="as_id", type=int, metavar="ID", help="act as this member; refused inside a lane")
    return parser


def text(argument: str) -> str:
    """The argument type of anything that is stored or typed."""
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise ArgumentTypeError("is not UTF-8") from None
    return argument


def add_lines(parser: ArgumentParser) -> None:
    parser.add_argument("--lines", type=positive, default=20, metavar="N", help="how many lines (default: 20)")


def positive(argument: str) -> int:
    if (number := int(argument)) < 1:
        raise ArgumentTypeError("must be 1 or more")
    return number


def text_or_file(given: str | None, args: Namespace, what: str) -> str:
    """The argument, or what `--file` holds."""
    if (given is None) == (args.file is None):
        raise UserError(f"{what} comes either as an argument or from `--file F`.", exit_code=BAD_USAGE)
    found = read_document(args.file, what) if given is None else given
    refuse_oversize(len(found.encode()), what)
    if not found.strip():
        raise UserError(f"{what} is empty.", exit_code=BAD_USAGE)
    return found


def director_by_hand(store: Store, args: Namespace) -> registry.Member:
    """The caller of a command that changes a crew, perhaps deleted. A run's crew is its conductor's to change."""
    member = registry.identify(store, args.as_id)
    if member.private and member.is_director:
        raise UserError(f"Fleet {member.crew} belongs to a run.", "Use `fleet-command abandon`, `replace` or `stop`.")
    return member
