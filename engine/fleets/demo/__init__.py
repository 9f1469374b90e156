"""The sample repository that `demo` runs on. Its files end in `.sample` here, so that our own tools pass them over."""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from engine.errors import BAD_USAGE, UserError
from engine.hosts.git.command import Git
from engine.store.home import state_home

_SAMPLE = Path(__file__).with_name("sample")
_LOCAL_SETTINGS = {
    "user.name": "Fleet Command demo",
    "user.email": "demo@example.invalid",
    "commit.gpgSign": "false",
    "core.hooksPath": ".git/hooks",
}
"""The sample is ours, not the user's: it needs no identity of theirs, and their signing and hooks are not for it."""


def build_sample(folder: str | None = None) -> str:
    """Make a fresh sample repository in `folder`, which must be absent or empty; by default in the state folder."""
    root = Path(os.path.abspath(folder or _fresh_folder()))
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} is not an empty folder.", "Name a new one, or leave --path out.", exit_code=BAD_USAGE)
    root.mkdir(parents=True, exist_ok=True)
    git = Git(str(root))
    git("init", "--quiet", "--initial-branch=main", "--template=")
    for key, value in _LOCAL_SETTINGS.items():
        git("config", key, value)
    _write_files(root)
    git("add", "--all", "--force")
    git("commit", "--quiet", "--message=Start Pantry")
    return str(root)


def _fresh_folder() -> str:
    os.makedirs(state_home(), mode=0o700, exist_ok=True)
    os.makedirs(demos := os.path.join(state_home(), "demos"), exist_ok=True)
    return os.path.join(tempfile.mkdtemp(prefix="", dir=demos), "pantry")


def _write_files(root: Path) -> None:
    """`tools/python` is the interpreter that runs us, so the sample needs nothing installed."""
    for source in _SAMPLE.rglob("*.sample"):
        target = root / str(source.relative_to(_SAMPLE).with_suffix("")).replace("dot-", ".")
        target.parent.mkdir(parents=True, exist_ok=True)
        text = source.read_text(encoding="utf-8").replace("@PYTHON@", shlex.quote(sys.executable))
        target.write_text(text, encoding="utf-8")
        if text.startswith("#!"):
            target.chmod(0o755)
