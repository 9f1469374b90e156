"""Saving a report: by default in the state folder, as the operator's checkout gets no file of ours."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from app.screens.dialogs import Ask, Choice, Choose, Confirm
from engine.errors import UserError
from engine.report.markdown import render_markdown
from engine.report.model import Report
from engine.report.sarif import render_sarif
from engine.store.home import state_home

if TYPE_CHECKING:
    from app.console import Console


class Format(NamedTuple):
    name: str
    suffix: str
    render: Callable[[Report], str]


_FORMATS = {
    "m": Format("Markdown", "md", render_markdown),
    "j": Format("JSON", "json", lambda report: report.model_dump_json(indent=2)),
    "s": Format("SARIF", "sarif", render_sarif),
}


def export(console: "Console", report: Report) -> None:
    """Ask for a format and a path, and say where the file went."""
    console.run_worker(_export(console, report))


async def _export(console: "Console", report: Report) -> None:
    choices = (Choice(key, form.name) for key, form in _FORMATS.items())
    words = "Markdown to read or paste, JSON for tools, or the filings as SARIF for code scanning."
    if not (key := await console.push_screen_wait(Choose(f"Export run {report.run}", words, *choices))):
        return
    form = _FORMATS[key]
    name = f"{Path(report.root).name}-run-{report.run}.{form.suffix}"
    default = Path(state_home(), "exports", name)
    prompt = Ask(f"Type a file or a folder, or just press enter for\n{default}", title=f"Save as {form.name}")
    if (typed := await console.push_screen_wait(prompt)) is None:
        return
    path = _destination(typed.strip(), name) if typed.strip() else default
    replace = os.path.lexists(path)
    if replace and not await console.push_screen_wait(Confirm(f"{path} exists.", title="Replace it?", yes="replace")):
        return
    console.in_background(
        lambda: _save(path, form.render(report), replace=replace),
        lambda _: console.notify(str(path), title="Exported to", timeout=15),
    )


def _destination(typed: str, name: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(typed)))
    return path / name if typed.endswith("/") or os.path.isdir(path) else path


def _save(path: Path, text: str, *, replace: bool) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if replace else "x", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text.removesuffix("\n") + "\n")
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from error
