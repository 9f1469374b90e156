"""Calling GitHub's API through `gh api`, which holds the credentials so that we never do."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.parser import HeaderParser
from functools import cached_property
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError

from engine.environment import child_environment, redact
from engine.errors import UserError

PUBLIC_HOST = "github.com"
PAGE_SIZE = 100

_TIMEOUT_S = 60
_LONGEST_PAUSE_S = 10
_NEEDS_LOGIN = 4
_PLAIN_OUTPUT = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_FANCY_OUTPUT = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")

Model = TypeVar("Model", bound=BaseModel)


class ForgeUnavailable(UserError):
    """GitHub could not be asked. It says nothing on whether the thing asked for exists."""


class _Problem(BaseModel):
    message: str = ""
    type: str = ""


class _Problems(BaseModel):
    message: str = ""
    errors: list[_Problem | str] = []


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Names in lower case."""
    body: str

    @property
    def ok(self) -> bool:
        return self.status < HTTPStatus.MULTIPLE_CHOICES

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the body"
            raise ForgeUnavailable(f"GitHub's reply could not be read ({where}: {first['msg']}).") from error

    def complaint(self) -> str:
        """GitHub's own words, safe to store."""
        problems = self._problems()
        details = [error if isinstance(error, str) else error.message for error in problems.errors]
        return redact("; ".join(filter(None, [problems.message, *details]))) or f"HTTP {self.status}"

    def error_types(self) -> set[str]:
        """The kinds of error in a GraphQL reply, which has status 200 even when it fails."""
        return {error.type for error in self._problems().errors if isinstance(error, _Problem)}

    def is_rate_limited(self) -> bool:
        refused = self.status == HTTPStatus.FORBIDDEN and "rate limit" in self.complaint().lower()
        return refused or self.status == HTTPStatus.TOO_MANY_REQUESTS or "RATE_LIMITED" in self.error_types()

    def _problems(self) -> _Problems:
        try:
            return _Problems.model_validate_json(self.body)
        except ValidationError:
            return _Problems()


@dataclass(frozen=True)
class Api:
    """One host's API. Every method raises ForgeUnavailable when GitHub gave no answer to the question."""

    host: str

    @cached_property
    def is_set_up(self) -> bool:
        """Whether gh knows this host. It would send `$GH_ENTERPRISE_TOKEN` to any host at all, so we ask first."""
        if self.host in (PUBLIC_HOST, os.environ.get("GH_HOST", "").lower()):
            return True
        try:
            return bool(_gh("config", "get", f"--host={self.host}", "user").stdout.strip())
        except ForgeUnavailable:
            return False

    def send(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Reply:
        """GitHub's reply, which may be a refusal. A short rate limit is waited out, once."""
        reply = self._request(method, path, body)
        pause = reply.headers.get("retry-after", "")
        if reply.is_rate_limited() and pause.isdecimal() and int(pause) <= _LONGEST_PAUSE_S:
            time.sleep(int(pause))
            reply = self._request(method, path, body)
        if reply.is_rate_limited():
            raise ForgeUnavailable(f"The rate limit of {self.host} is reached.", _when_to_retry(reply))
        if reply.status == HTTPStatus.UNAUTHORIZED:
            raise self._logged_out()
        if reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise self.refusal(reply)
        return reply

    def find(self, path: str, model: type[Model]) -> Model | None:
        """The document at `path`. None for a 404, which GitHub also gives for what the login may not see."""
        reply = self.send("GET", path)
        if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            return None
        return self._accepted(reply).parse(model)

    def get(self, path: str, model: type[Model], **query: str) -> Model:
        return self._accepted(self.send("GET", f"{path}?{urlencode(query)}" if query else path)).parse(model)

    def pages(self, path: str, model: type[Model], **query: str) -> Iterator[Model]:
        """Each page of a list, fetched only when it is wanted. A 404 has none: Actions may be switched off."""
        number, more = 1, True
        while more:
            reply = self.send("GET", f"{path}?{urlencode({**query, 'per_page': PAGE_SIZE, 'page': number})}")
            if reply.status == HTTPStatus.NOT_FOUND:
                return
            yield self._accepted(reply).parse(model)
            number, more = number + 1, 'rel="next"' in reply.headers.get("link", "")

    def query(self, text: str, model: type[Model], **variables: object) -> Model:
        """A GraphQL query's whole reply. What does not exist is null in it."""
        reply = self._accepted(self.send("POST", "graphql", {"query": text, "variables": variables}))
        if reply.error_types() - {"NOT_FOUND"}:
            raise self.refusal(reply)
        return reply.parse(model)

    def refusal(self, reply: Reply) -> ForgeUnavailable:
        return ForgeUnavailable(f"{self.host} did not answer the request: {reply.complaint()}")

    def _accepted(self, reply: Reply) -> Reply:
        if not reply.ok:
            raise self.refusal(reply)
        return reply

    def _logged_out(self) -> ForgeUnavailable:
        return ForgeUnavailable(f"gh is not logged in to {self.host}.", f"Run `gh auth login --hostname {self.host}`.")

    def _request(self, method: str, path: str, body: Mapping[str, object] | None) -> Reply:
        if not self.is_set_up:
            raise self._logged_out()
        flags = ["--include", f"--hostname={self.host}", f"--method={method}", *(["--input=-"] if body else [])]
        if body:
            flags.append("--header=Content-Type: application/json")
        done = _gh("api", *flags, path, stdin=json.dumps(body) if body else "")
        if done.returncode == _NEEDS_LOGIN:
            raise self._logged_out()
        status_line, _, rest = done.stdout.partition("\n")
        if not status_line.startswith("HTTP/"):
            raise ForgeUnavailable(f"gh could not reach {self.host}: {redact(' '.join(done.stderr.split()))}")
        message = HeaderParser().parsestr(rest)
        headers = {name.lower(): value for name, value in message.items()}
        return Reply(int(status_line.split()[1]), headers, str(message.get_payload()))


def _when_to_retry(reply: Reply) -> str:
    reset = reply.headers.get("x-ratelimit-reset", "")
    if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return f"It resets at {time.strftime('%H:%M', time.localtime(int(reset)))}."
    return "Try again in a few minutes."


def _gh(*args: str, stdin: str = "") -> "subprocess.CompletedProcess[str]":
    inherited = {name: value for name, value in child_environment().items() if name not in _FANCY_OUTPUT}
    try:
        return subprocess.run(
            ["gh", *args],
            input=stdin,
            env=inherited | _PLAIN_OUTPUT,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
        )
    except FileNotFoundError as error:
        raise ForgeUnavailable("gh is not installed.", "Install the GitHub CLI and run `gh auth login`.") from error
    except subprocess.TimeoutExpired as error:
        raise ForgeUnavailable(f"gh did not answer in {_TIMEOUT_S} s.") from error
