"""Refusing the commands that are not an agent's to run. A guard rail against mistakes: the merge audit decides."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise

from engine.crew.registry import Member
from engine.errors import UserError
from engine.lane import assignment
from engine.lane.identity import current_lane
from engine.store.database import Store

_OPERATORS_COMMANDS = ("run", "authorize", "gate", "abandon", "replace", "resume", "stop", "clean", "dismiss", "land")
_OUR_NAMES = ("fleet-command", "$FLEET_COMMAND", "${FLEET_COMMAND}")
_TELLTALES = ("merge", "push", "fleet-command", "fleet_command")
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")
_SEPARATORS = "();|&\n`"
_HEREDOC = r"""(?ms)<<-?[ \t]*['"\\]?(\w+)['"]?([^\n]*)\n.*?^\t*\1$"""
_API_MERGE = r"/merges?$|mergePullRequest|mergeBranch|enablePullRequestAutoMerge"

# Words in which a shell expands nothing, then perhaps a quoted heredoc.
_LITERAL_ARGUMENTS = r"""(?s)(?: (?:[\w=./:,@%+ -]|'[^']*'|"[^"$`\\!]*")*)?(?:<<'(\w+)'\n(.*)\n\1)?\n*"""


def is_only_a_call(script: str, prefixes: list[str]) -> bool:
    """Whether the script is one of the calls in `prefixes` with literal text, so that it can run nothing else."""
    prefix = next(filter(script.startswith, prefixes), None)
    if not prefix or not (match := re.fullmatch(_LITERAL_ARGUMENTS, script.removeprefix(prefix))):
        return False
    return not match[1] or match[1] not in match[2].split("\n")


def check(store: Store, member: Member, script: str, *, may_merge: bool) -> None:
    """Raise UserError if the shell script would merge or, in a lane, do what only the operator may."""
    if not any(word in script.lower() for word in _TELLTALES):
        return
    for program, arguments in _commands(script):
        if member.lane and program in _OUR_NAMES and arguments[:1] and arguments[0] in _OPERATORS_COMMANDS:
            raise UserError(f"`fleet-command {arguments[0]}` is the operator's command, not a lane's.")
        if not may_merge and (_merges(program, arguments) or _pushes_to_the_base(store, program, arguments)):
            raise UserError(
                "Fleet Command refuses this command: only the lander merges, and only what the human has ticked.",
                "Leave the work on its branch or pull request, and name that in your report.",
            )


def _commands(script: str) -> Iterator[tuple[str, list[str]]]:
    """Each word as a program, with the words after it: that sees through `env`, `xargs` and the like."""
    lexer = shlex.shlex(re.sub(_HEREDOC, r"\2", script).replace("\\\n", ""), posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    tokens: list[str] = []
    with suppress(ValueError):  # an unclosed quote: judge what came before it
        tokens.extend(lexer)
    for _, group in groupby(tokens, lambda token: bool(token) and not token.strip(_SEPARATORS)):
        words = list(group)
        for at, word in enumerate(words):
            if (program := os.path.basename(word)) in ("git", "gh", *_OUR_NAMES):
                yield program, words[at + 1 :]
            elif program.endswith("sh") and words[at + 1 : at + 2] in (["-c"], ["-lc"]):
                yield from _commands("".join(words[at + 2 : at + 3]))


def _merges(program: str, arguments: list[str]) -> bool:
    if program == "git":
        return _git_command(arguments)[:1] == ["merge"] and "--abort" not in arguments
    by_api = arguments[:1] == ["api"] and any(re.search(_API_MERGE, word) for word in arguments)
    return program == "gh" and (by_api or ("pr", "merge") in pairwise(_without_repository(arguments)))


def _pushes_to_the_base(store: Store, program: str, arguments: list[str]) -> bool:
    if program != "git" or (command := _git_command(arguments))[:1] != ["push"]:
        return False
    try:
        base = json.loads(assignment.latest(store, current_lane(store)) or "{}").get("base_branch")
    except UserError:  # not a running lane, so it has no base
        return False
    return any(word.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") == base for word in command[2:])


def _git_command(arguments: list[str]) -> list[str]:
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in _GIT_OPTIONS_WITH_A_VALUE else 1
    return arguments[at:]


def _without_repository(arguments: list[str]) -> list[str]:
    return [word for word in arguments if "/" not in word and word not in ("-R", "--repo")]
