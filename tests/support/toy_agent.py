"""A small real terminal program that behaves as agent hosts do, and the backend that drives it.

It takes keys raw, reports its state in a file, and logs what it receives to `ID.events` in its working folder.
"""

import json
import os
import re
import subprocess
import sys
import tty
from pathlib import Path

from engine.errors import BAD_USAGE, UserError
from engine.hosts.agents.backend import HostState, Launch, Reading, ShellMode


class ToyBackend:
    name = "toy"
    is_agent = True

    def validate(self, model, effort, permissions):
        if model not in (None, "small") or effort not in (None, "low"):
            raise UserError(f"The toy has no model {model} with effort {effort}.", exit_code=BAD_USAGE)

    def launch(self, request):
        settings = json.dumps({"model": request.model, "resume_from": request.resume_from})
        return Launch([sys.executable, __file__, request.folder, settings, request.prompt], {})

    def read_state(self, folder):
        path = Path(folder, "state")
        return Reading(HostState(path.read_text()) if path.exists() else HostState.STARTING)

    def shell_mode(self, command):
        return ShellMode("!", command)


BACKEND = ToyBackend()


def set_state(folder, state):
    Path(folder, f"state.{os.getpid()}").write_text(state)
    os.replace(Path(folder, f"state.{os.getpid()}"), Path(folder, "state"))


def log(kind, value=""):
    with open(f"{os.environ['FLEET_COMMAND_MEMBER']}.events", "a") as file:
        file.write(json.dumps([kind, value]) + "\n")


def call(*args):
    return subprocess.run([os.environ["FLEET_COMMAND"], *args], capture_output=True, text=True, check=True).stdout


def turn(folder, line):
    set_state(folder, "busy")
    log("turn", line)
    if line.startswith("!"):
        print(subprocess.run(line[1:], shell=True, capture_output=True, text=True).stdout, end="\r\n")
    elif line.endswith("message poll") and not Path("deaf").exists():
        for message in json.loads(call("message", "poll", "--json")):
            call("message", "ack", str(message["id"]))
            log("read", message["text"])
    if line != "keep working":
        set_state(folder, "idle")


def main(folder, settings, prompt):
    tty.setraw(0)
    print("\x1b[?2004htoy", end="\r\n", flush=True)
    log("launch", {"prompt": prompt, **json.loads(settings)})
    if "stay unready" not in prompt:
        call("member", "ready")
    set_state(folder, "idle")
    draft = ""
    while keys := os.read(0, 1 << 16).decode():
        for pasted, key in re.findall(r"\x1b\[200~(.*?)\x1b\[201~|(.)", keys, re.DOTALL):
            if key == "\r":
                turn(folder, draft)
                draft = ""
                continue
            # A file named `trap-KIND` opens a dialog just as that arrives.
            kind = "paste" if pasted else "escape" if key == "\x1b" else "key"
            if Path(f"trap-{kind}").exists():
                os.unlink(f"trap-{kind}")
                set_state(folder, "dialog")
            log(kind, pasted or key)
            draft = {"\x1b": draft, "\x15": "", "\x7f": draft[:-1]}.get(key, draft + (pasted or key))


if __name__ == "__main__":
    main(*sys.argv[1:])
