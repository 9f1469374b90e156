"""A control-mode connection to a tmux server, which can never stall the server's panes.

tmux stops reading a pane while every attached client is behind with it, so a suspended reader would freeze a flooding
program. A second client that takes no output, the guard, is never behind. tmux also keeps a client for ever if its
reader dies with output unsent, so the guard ends both clients when its own input closes, which our death does too.
"""

import asyncio
import os
import signal
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen

Reply = Callable[[list[str]], None]

_GUARD = '"$@" >/dev/null; kill -KILL 0'
_READ_SIZE = 1 << 18
_OURS = b" 1"
"""How the guard line of a reply to this client ends. Hooks and the attach itself also print replies."""


def quoted(text: str) -> str:
    """`text` as one word of a tmux command line, whatever it holds. A word cannot hold NUL, which is dropped."""
    return '"' + "".join(f"\\{byte:03o}" for byte in text.encode(errors="replace") if byte) + '"'


class Control:
    """Sends commands and reads what tmux says. Made by `connect`."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.WriteTransport) -> None:
        self._reader = reader
        self._writer = writer
        self._awaited: deque[Reply | None] = deque()
        self._guard_line: bytes | None = None
        self._body: list[bytes] = []

    def send(self, command: str, reply: Reply | None = None, *, nested: int = 0) -> None:
        """Queue one command, which runs `nested` others. `reply` gets its output lines, unless it fails."""
        if not self._writer.is_closing():
            self._awaited += [reply, *[None] * nested]
            self._writer.write(command.encode() + b"\n")

    async def notices(self) -> AsyncIterator[list[bytes]]:
        """Each batch of notification lines, until the connection ends. Replies are delivered only while it is read."""
        unfinished = b""
        while data := await self._reader.read(_READ_SIZE):
            *lines, unfinished = (unfinished + data).split(b"\n")
            yield [line for line in lines if not self._taken_as_reply(line)]

    def _taken_as_reply(self, line: bytes) -> bool:
        if self._guard_line is None:
            if not line.startswith(b"%begin "):
                return False
            self._guard_line, self._body = line.removeprefix(b"%begin "), []
            return True
        # A captured line can start with %end too, so the whole guard line has to match.
        word, _, rest = line.partition(b" ")
        if rest != self._guard_line or word not in (b"%end", b"%error"):
            self._body.append(line)
            return True
        self._guard_line = None
        if rest.endswith(_OURS) and (reply := self._awaited.popleft()) and word == b"%end":
            reply([each.decode(errors="replace") for each in self._body])
        return True


@asynccontextmanager
async def connect(socket: str) -> AsyncIterator[Control]:
    """Attach to the server at `socket`, without starting one. With none, notices end at once or OSError is raised."""
    attach = ["tmux", "-N", "-u", "-S", socket, "-C", "attach-session", "-E", "-f"]
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
    with ExitStack() as ending:  # it awaits nothing, so a second cancellation cannot cut it short
        guard = _start(ending, ["sh", "-c", _GUARD, "sh", *attach, "ignore-size,no-output"], group=0)
        client = _start(ending, [*attach, "ignore-size,pause-after=1"], group=guard.pid)
        replies, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), client.stdout)
        ending.callback(replies.close)
        commands, _ = await loop.connect_write_pipe(asyncio.Protocol, client.stdin)
        ending.callback(lambda: None if commands.is_closing() else commands.abort())
        yield Control(reader, commands)


def _start(ending: ExitStack, argv: list[str], group: int) -> "Popen[bytes]":
    child = Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, process_group=group)
    ending.enter_context(child)
    ending.callback(_kill_group, group or child.pid)
    return child


def _kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
