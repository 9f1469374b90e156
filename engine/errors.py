"""The one error type for what the user can fix. Anything else is a bug."""

REFUSED = 1
BAD_USAGE = 2
STILL_WAITING = 75


class UserError(Exception):
    """A cause, what to do about it, and the exit code. `app.cli` prints it; the console shows it."""

    def __init__(self, cause: str, remedy: str = "", *, exit_code: int = REFUSED) -> None:
        super().__init__(f"{cause}\n{remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy
        self.exit_code = exit_code


def nearest(word: str, valid: list[str]) -> str:
    """A remedy for a name that is not one of `valid`."""
    from difflib import get_close_matches

    if close := get_close_matches(word.lower(), valid, n=1, cutoff=0.5):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(valid[:20])}." if valid else "There is none to choose from."
