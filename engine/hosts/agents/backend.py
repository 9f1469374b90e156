"""The seam between the member lifecycle and the programs that members run."""

from enum import StrEnum
from typing import NamedTuple, Protocol


class HostState(StrEnum):
    UNREPORTED = "unreported"
    """The backend reports no state at all: `command`."""
    STARTING = "starting"
    IDLE = "idle"
    BUSY = "busy"
    DIALOG = "dialog"


class Reading(NamedTuple):
    state: HostState
    detail: str = ""
    """Which dialog, or what else the human must see to: a sign-in, a spent quota."""


class LaunchRequest(NamedTuple):
    name: str
    home: str
    """The state folder, which the member's calls must be able to write."""
    folder: str
    """The member's private folder, for settings, prompts and the host's state."""
    cwd: str
    prompt: str = ""
    argv: tuple[str, ...] = ()
    """For the `command` backend."""
    model: str | None = None
    effort: str | None = None
    permissions: str | None = None
    lane: bool = False
    may_merge: bool = False
    resume_from: str | None = None
    """The folder of a crashed member whose conversation this one continues."""
    readable: tuple[str, ...] = ()
    """Folders outside `cwd` that an agent reads without asking: a skill's own."""
    writable: tuple[str, ...] = ()
    """Folders outside `cwd` that an agent works in as it does there: a lane's workspace."""


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    """On top of the caller's environment."""


class ShellMode(NamedTuple):
    """How a command goes into the host's own shell mode: `typed` as keys, then `pasted`, then Enter."""

    typed: str
    pasted: str


class Backend(Protocol):
    name: str
    is_agent: bool

    def validate(self, model: str | None, effort: str | None, permissions: str | None) -> None:
        """Raise UserError if the program is not installed or would not take these. Writes nothing."""

    def launch(self, request: LaunchRequest) -> Launch:
        """What to run in the pane. Never edits the user's own settings."""

    def read_state(self, folder: str) -> Reading:
        """The host's own word on what it is doing."""

    def shell_mode(self, command: str) -> ShellMode:
        """The keys that make the host run `command`."""
