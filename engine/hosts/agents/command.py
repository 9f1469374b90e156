"""The `command` backend: any program, given by its arguments."""

from engine.errors import BAD_USAGE, UserError
from engine.hosts.agents.backend import HostState, Launch, LaunchRequest, Reading, ShellMode


class CommandBackend:
    name = "command"
    is_agent = False

    def validate(self, model: str | None, effort: str | None, permissions: str | None) -> None:
        for setting, value in {"model": model, "effort": effort, "permissions": permissions}.items():
            if value is not None:
                raise UserError(f"The command backend takes no {setting}.", exit_code=BAD_USAGE)

    def launch(self, request: LaunchRequest) -> Launch:
        return Launch(list(request.argv), {})

    def read_state(self, folder: str) -> Reading:
        return Reading(HostState.UNREPORTED)

    def shell_mode(self, command: str) -> ShellMode:
        """It has no mode to switch to: the program, a shell perhaps, reads the line as it is."""
        return ShellMode("", command)


BACKEND = CommandBackend()
