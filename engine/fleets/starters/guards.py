"""Code that is meant to fail or to go unused, where a linter's finding is no defect."""

import ast
import re
import warnings
from functools import lru_cache

_EXPECTS_AN_ERROR = re.compile(r"raises|warns|suppress|deprecated", re.IGNORECASE)
_ASKS_THE_VERSION = re.compile(r"py_?[23]|python_?[23]|version", re.IGNORECASE)


@lru_cache(maxsize=1)
def guarded_lines(source: str) -> frozenset[int]:
    """Lines in a `try` that catches, a block that expects an error, or a branch on Python's version."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):  # newer syntax than our own interpreter's
        return frozenset()
    guards = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and _is_guard(node)]
    return frozenset(line for guard in guards for line in range(guard.lineno, (guard.end_lineno or 0) + 1))


def _is_guard(node: ast.stmt) -> bool:
    match node:
        case ast.Try(handlers=[_, *_]):
            return True
        case ast.With(items=items):
            return any(_EXPECTS_AN_ERROR.search(ast.unparse(item)) for item in items)
        case ast.If(test=test):
            return bool(_ASKS_THE_VERSION.search(ast.unparse(test)))
    return False
