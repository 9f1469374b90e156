"""Real git repositories for tests."""

import subprocess
from pathlib import Path


def git(folder, *args, env=None):
    done = subprocess.run(["git", "-C", str(folder), *map(str, args)], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write(folder, files):
    """Write {path: text}; a text that starts with `#!` is made executable."""
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)


def commit(folder, files, message="Change"):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def make_repo(folder, files=None, branch="main"):
    Path(folder).mkdir(parents=True)
    git(folder, "init", "-q", "-b", branch)
    commit(folder, files or {"README.md": "A sample.\n"}, "Start")
    return Path(folder)


def add_branches(folder, branches):
    """Make {branch: {path: text}} at once, each one commit on from HEAD."""
    head, stream = git(folder, "rev-parse", "HEAD"), []
    for branch, files in branches.items():
        stream.append(f"commit refs/heads/{branch}\ncommitter Test <test@example.com> now\ndata 4\nWork\nfrom {head}\n")
        stream += [f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()]
    argv = ["git", "-C", str(folder), "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(argv, input="".join(stream).encode(), check=True)
