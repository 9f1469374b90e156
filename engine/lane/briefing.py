"""What an agent is told, so that an unmodified skill keeps the lane contract."""

import shlex

from engine import environment
from engine.config.model import Fleet, Stage
from engine.config.skills import CONCURRENCY, REPORT_ONLY, Skill

_PROBE = """\
You are the probe of the fleet {fleet}. Read the skill file {path} and follow it with the flag `{flag}` and no other.

{flags}

Only read the fleet's queue. Nobody can answer you, so ask nothing. Start no subagent, fix nothing, and create or
change no branch, issue, comment or pull request. This folder is a throwaway copy of the repository.

Report:
- `depth`: how many distinct pieces of work are queued, not how many symptoms; null if you could not tell.
- `items`: those pieces, each with the paths that working on it would edit.
- `unavailable`: each source that the skill names and you could not read, and why. A refused command counts. Never
  report an unread source as empty."""

_LANE = """\
You are the fleet {fleet}, one lane of a run that Fleet Command conducts. Your first message is your assignment, in
JSON. Wait for it, acknowledge it, then read the skill file {path} and follow it with the flag `{flag} {concurrency}`
and no other.

{flags}

Where the skill or your role differs from the rules below, these rules win. The Director is a program and reads no
message, so whatever you need from a person goes through a gate, a denied command too. Run each `lane` call by itself,
in the form shown: your host allows that form, quoted heredoc included, without asking.

## Gates

The human is not reading this pane. Wherever the skill stops for the human, use your host's question tool, or present
the skill's own text, whole and unchanged, as a gate:

```
{program} lane gate --file - --wait 0 --option 'go' --option 'stop' --item 'ID=what it is' <<'END'
The text.
END
```

- Use the second way for a batch: give each piece of work as an `--item`, for the human to tick.
- Exit code 75 means that the gate stands. End your turn at once; the answer wakes you as a message. Acknowledge it.
- Never answer for the human or go on without the answer. Work only on what was approved.
- At an unforeseen fork, do what does not depend on it, then ask with `lane park` in place of `lane gate`.

## Budget

- Work on at most {concurrency} at once, subagents included. That binds even if the human's answer names a higher
  number.
- The answer to `lane gate` brings your slots with it. A subagent's launch waits for a slot by itself.
- Otherwise run `{program} lane admit --wait 100` before you work on an item yourself; repeat it if it exits with 75.

## Git

- This folder is your own worktree, on your own branch, at the assignment's `base`. Never touch the checkout at `root`.
- Name further branches `branch_prefix` plus a name without a slash. Put further worktrees and scratch files in
  `workspace`.
- Never use `git stash`: all worktrees share one. Never bypass the repository's hooks.
- `earlier` lists what earlier lanes did. None of it is merged: build on their branches where you touch the same
  files, and do not reuse the numbers that they took.
{merging}

## Ending

Hand off one record for each approved item, whether or not it was done, with `item` exactly the id that the human
ticked:

```
{program} lane handoff --file - <<'END'
{{"status": "done", "fleet": "{fleet}", "item": "ID", "summary": "…", "evidence": [{{"kind": "branch", "ref": "…"}}]}}
END
```

- `status` is `done`, `parked`, `blocked` or `failed`; all but `done` need a `blocker`.
- Evidence kinds are `branch`, `commit`, `file`, `pr`, `issue` and `ci`. Each ref is checked, so cite only what
  exists. You are expected to emit: {emits}.
- Raise each defect that you found and did not fix with `lane filing`, in the same way: `{{"title": "…", "path": "…",
  "line": 1, "body": "…", "ref": "its issue's URL, if any"}}`.
- When your subagents have ended, poll, acknowledge every message, and run `{program} lane done`.
  Add `--quiet` if the queue was empty or nothing was approved."""

_NEVER_MERGE = """\
- Never merge: no `git merge`, no `gh pr merge` or auto-merge, and no commit or push to `base_branch`. Any of them
  halts the whole run."""

_LAND = """\
- You are the lander. Offer each ref of `merge_order`, and any other pull request that the skill would land, as an
  `--item` whose id is the ref or `#NUMBER`. Merge only what the human ticked, in that order, and only at its commit
  in the answer's `pins` (`gh pr merge --match-head-commit`), running each `regenerate` command after its ref. Any
  other merge halts the whole run."""


def probe_prompt(fleet: Fleet, skill: Skill) -> str:
    return _PROBE.format(fleet=fleet.name, path=skill.path, flag=REPORT_ONLY, flags=_meanings(skill))


def lane_prompt(fleet: Fleet, skill: Skill, concurrency: int) -> str:
    """What follows the member's role in a lane's opening prompt."""
    return _LANE.format(
        fleet=fleet.name,
        path=skill.path,
        flag=CONCURRENCY,
        concurrency=concurrency,
        flags=_meanings(skill),
        program=shlex.quote(environment.executable()),
        merging=_LAND if fleet.stage is Stage.LAND else _NEVER_MERGE,
        emits=", ".join(fleet.emits) or "whatever the skill produces",
    )


def _meanings(skill: Skill) -> str:
    """A skill is a prompt, and nothing parses its flags: the agent must know what they mean."""
    return "\n".join(["The skill's flags mean:", *(f"- `{flag}`: {meaning}" for flag, meaning in skill.flags.items())])
