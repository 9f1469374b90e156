"""Running other people's commands: bounded in time and output, with nothing left behind."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from engine.environment import child_environment, redact
from engine.limits import MAX_PROBE_OUTPUT, MIB
from engine.text import duration

_STDERR_KEPT = 1 << 16
_TICK_S = 0.1
_NOT_FOUND = 127


def argv_of(command: str | Sequence[str], *arguments: str) -> list[str]:
    """`command` with `arguments` appended. For a string they reach `sh` as parameters, so they stay text."""
    if not isinstance(command, str):
        return [*command, *arguments]
    appended = ' "$@"' if arguments and "$@" not in command else ""
    return ["sh", "-c", command.rstrip() + appended, "sh", *arguments]


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: str
    stderr: str
    """Its end only."""
    cut_short: str | None = None
    """Why we ended it, if we did."""

    @property
    def ok(self) -> bool:
        return self.code == 0 and not self.cut_short

    def failure(self, lines: int = 8) -> str:
        """How it ended and its last lines, with secrets removed: safe to store."""
        how = self.cut_short or (f"exited with {self.code}" if self.code >= 0 else f"died of signal {-self.code}")
        output = redact(f"{self.stdout[-_STDERR_KEPT:]}\n{self.stderr}")
        return "\n".join([how, *[line[:300] for line in output.splitlines() if line.strip()][-lines:]])


def run_captured(
    argv: Sequence[str],
    cwd: str,
    *,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    cancel: threading.Event | None = None,
) -> Finished:
    """Run `argv` with stdin closed and `env` added. Its whole process group ends with it, or at a limit."""
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env={**child_environment(), "PWD": cwd, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except OSError as error:
        return Finished(_NOT_FOUND, "", f"{argv[0]}: {error.strerror}")
    stdout, stderr = bytearray(), bytearray()
    with child:
        try:
            cut_short = _drain(child, stdout, stderr, timeout, cancel)
        finally:
            if child.poll() is None:
                _end_descendants(child.pid)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
    return Finished(child.returncode, stdout.decode("utf-8-sig", "replace"), stderr.decode(errors="replace"), cut_short)


def _end_descendants(pid: int) -> None:
    """Those in sessions of their own too, such as the test suite that a probe is running."""
    import psutil  # slow to import, and seldom needed

    with suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                descendant.kill()


def _drain(
    child: "subprocess.Popen[bytes]",
    stdout: bytearray,
    stderr: bytearray,
    timeout: float | None,
    cancel: threading.Event | None,
) -> str | None:
    assert child.stdout and child.stderr
    started = time.monotonic()
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        selector.register(child.stderr, selectors.EVENT_READ, stderr)
        while True:
            exited = child.poll() is not None
            ready = selector.select(0 if exited else _TICK_S) if selector.get_map() else []
            if exited and not ready:
                return None
            for key, _ in ready:
                if data := os.read(key.fd, MIB):
                    key.data.extend(data)
                else:
                    selector.unregister(key.fileobj)
            del stderr[:-_STDERR_KEPT]
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_TICK_S)
            if len(stdout) > MAX_PROBE_OUTPUT:
                return f"printed more than the limit of {MAX_PROBE_OUTPUT // MIB} MiB"
            if timeout is not None and time.monotonic() - started > timeout:
                return f"timed out after {duration(timeout)}"
            if cancel and cancel.is_set():
                return "was skipped"
