"""Validating outside documents, with errors that name the key and the nearest valid name."""

import json
import re
from collections.abc import Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from engine.errors import BAD_USAGE, UserError, nearest

T = TypeVar("T")

_SHOWN = 60
_MEANINGS = {
    "missing": "is required",
    "string_pattern_mismatch": "must not be blank",
    "model_type": "must hold keys and values",
    "dict_type": "must hold keys and values",
}


def parse_json(shape: type[T], text: str | bytes, what: str) -> T:
    """`text` as a `shape`, which is a model or any type that pydantic takes. Raises UserError, with exit code 2."""
    clean = text.removeprefix("\ufeff") if isinstance(text, str) else text.removeprefix(b"\xef\xbb\xbf")
    if not clean.strip():
        raise UserError(f"{what} is empty.", "It should be JSON.", exit_code=BAD_USAGE)
    try:
        return cast(T, _adapter(cast(Any, shape)).validate_json(clean))
    except ValidationError as error:
        raise _explained(error, shape, what) from error


def validated(shape: type[T], data: object, what: str) -> T:
    """The same for data that has been parsed already."""
    try:
        return cast(T, _adapter(cast(Any, shape)).validate_python(data))
    except ValidationError as error:
        raise _explained(error, shape, what) from error


def key_path(location: Sequence[str | int]) -> str:
    """`fleets."my fleet".emits[0]`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{_quoted(step)}" for step in location)
    return "".join(steps).removeprefix(".")


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _quoted(key: str) -> str:
    return key if re.fullmatch(r"[\w-]{1,60}", key) else json.dumps(key[:_SHOWN], ensure_ascii=False)


def _explained(error: ValidationError, shape: object, what: str) -> UserError:
    # A misspelt key also shows as a missing one; and of a union's branches, the one that got furthest was meant.
    problems = error.errors(include_url=False)
    problem = max(problems, key=lambda problem: (problem["type"] == "extra_forbidden", len(problem["loc"])))
    if problem["type"] == "json_invalid":
        return UserError(f"{what} is not JSON: {problem['ctx']['error']}.", exit_code=BAD_USAGE)
    location, keys = _follow(shape, problem["loc"])
    cause, remedy = _in_words(problem, keys)
    subject = f"{what}: {key_path(location)}" if location else what
    return UserError(f"{subject}{cause.rstrip('.')}.", remedy, exit_code=BAD_USAGE)


def _in_words(problem: ErrorDetails, keys: list[str]) -> tuple[str, str]:
    kind, given = problem["type"], problem["input"]
    if kind == "extra_forbidden":
        return " is not a known key", nearest(str(problem["loc"][-1])[:_SHOWN], keys)
    if kind in ("enum", "literal_error"):
        valid = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return f" cannot be {given!r:.{_SHOWN}}", nearest(str(given)[:_SHOWN], valid)
    if kind == "value_error":
        cause, _, remedy = str(problem["ctx"]["error"]).partition("\n")
        return f": {cause}", remedy
    if kind in _MEANINGS:
        return f" {_MEANINGS[kind]}", ""
    return f" {problem['msg'].removeprefix('Input ')}, not {given!r:.{_SHOWN}}", ""


def _follow(shape: object, location: Sequence[str | int]) -> tuple[list[str | int], list[str]]:
    """`location` less the labels of union branches, and the keys of the last model that it enters."""
    steps: list[str | int] = []
    keys: list[str] = []
    for step in (step for step in location if step != "[key]"):
        branches = _branches(shape)
        if len(branches) > 1:
            shape = next((branch for branch in branches if _label(branch) in str(step).split("[")), object)
            continue
        shape = branches[0]
        steps.append(step)
        if isinstance(shape, type) and issubclass(shape, BaseModel):
            fields = {field.alias or name: field.annotation for name, field in shape.model_fields.items()}
            keys, shape = list(fields), fields.get(str(step), object)
        else:
            shape = (object, *get_args(shape))[-1]
    return steps, keys


def _branches(shape: object) -> list[object]:
    if get_origin(shape) is Annotated:
        return _branches(get_args(shape)[0])
    if get_origin(shape) in (Union, UnionType):
        return [leaf for branch in get_args(shape) if branch is not type(None) for leaf in _branches(branch)]
    return [shape]


def _label(branch: object) -> str:
    return str(getattr(branch, "__name__", branch))
