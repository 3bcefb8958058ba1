"""The server's API, with retries. Every call is safe to repeat.

Not through urllib3, which is slower to import and does not read HTTPS_PROXY.
"""

import gzip
import http.client
import json
import re
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from email.message import Message
from functools import cache
from typing import Any

from promptreview import __version__
from promptreview.errors import PromptReviewError

_PROTECTED = (
    '. In GitLab, untick "Protect variable": a merge request\'s pipeline gets no protected one'
)
_PAUSES = (0.5, 1.0, 2.0, 4.0)
_LONGEST_PAUSE = 60
_TIMEOUT = 600
# Other refusals may come from a proxy, which knows no version.
_FROM_THE_API = (409, 422)


class ServerError(PromptReviewError):
    """The server could not be reached, or refused."""


class ContentMissingError(PromptReviewError):
    def __init__(self, names: list[str]) -> None:
        super().__init__(f"the server still lacks {len(names)} contents")
        self.names = set(names)


class OtherBaseError(PromptReviewError):
    def __init__(self, commit: str) -> None:
        super().__init__(f"the server compares this run with {commit}")
        self.commit = commit


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Following one would hand the token to whoever it names."""

    def redirect_request(self, *_: object) -> None:
        return None


@cache
def _opener(url: str) -> urllib.request.OpenerDirector:
    """One for all requests, so that the trusted certificates are read only once."""
    context = ssl.create_default_context() if url.startswith("https://") else None
    return urllib.request.build_opener(_NoRedirects, urllib.request.HTTPSHandler(context=context))


@dataclass(frozen=True)
class Server:
    url: str
    token: str = field(repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Server":
        url, token = (
            environment.get(f"PROMPTREVIEW_{name}", "").strip() for name in ("URL", "TOKEN")
        )
        hint = _PROTECTED if environment.get("GITLAB_CI") == "true" else ""
        if not url.startswith(("http://", "https://")):
            raise ServerError(
                f"set PROMPTREVIEW_URL to the dashboard's address, with http:// or https://{hint}"
            )
        if not token or not token.isascii() or not token.isprintable():
            raise ServerError(
                f"set PROMPTREVIEW_TOKEN to a token from your project's settings at {url}{hint}"
            )
        return cls(url.rstrip("/"), token)

    def get(self, route: str) -> Any:
        return self._json(self.request(route))

    def post(self, route: str, payload: object) -> Any:
        body = gzip.compress(json.dumps(payload, separators=(",", ":")).encode(), compresslevel=1)
        kind = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
        return self._json(self.request(route, body, kind))

    def request(
        self, route: str, body: bytes | None = None, kind: Mapping[str, str] | None = None
    ) -> bytes:
        headers = {
            "Authorization": f"Bearer {self.token}",
            "User-Agent": f"promptreview/{__version__}",
            **(kind or {}),
        }
        request = urllib.request.Request(f"{self.url}/api/v1/{route}", body, headers)
        for pause in (*_PAUSES, None):
            asked = ""
            try:
                with _opener(self.url).open(request, timeout=_TIMEOUT) as response:
                    self._check_version(response.headers)
                    return bytes(response.read())
            except urllib.error.HTTPError as error:
                if error.code in _FROM_THE_API:
                    self._check_version(error.headers)
                problem, asked = _explain(error), error.headers.get("Retry-After", "")
                if error.code != 429 and error.code < 500:
                    raise ServerError(f"{self.url} refused: {problem}") from None
            except (OSError, http.client.HTTPException) as error:
                problem = str(getattr(error, "reason", error))
            if pause is not None:
                time.sleep(min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else pause)
        raise ServerError(f"no answer from {self.url} after {len(_PAUSES) + 1} tries: {problem}")

    def _check_version(self, headers: Message) -> None:
        theirs = headers.get("Promptreview-Version", "")
        if _release(theirs) < _release(__version__):
            raise ServerError(
                f"{self.url} is older than this client, {__version__}: upgrade the server. "
                "If it is no promptreview server, correct PROMPTREVIEW_URL"
            )

    def _json(self, data: bytes) -> Any:
        try:
            return json.loads(data)
        except ValueError:
            raise ServerError(f"{self.url} did not answer as a promptreview server does") from None


def _release(version: str) -> list[int]:
    """Such as [0, 3] for 0.3.1. What follows makes no difference to the API."""
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:2]]


def _answer_in(error: urllib.error.HTTPError) -> dict[str, Any] | None:
    try:
        return dict(json.loads(error.read()))
    except (ValueError, TypeError, OSError, http.client.HTTPException):
        return None


def _explain(error: urllib.error.HTTPError) -> str:
    if location := error.headers.get("Location"):
        return f"it redirects to {location}; correct PROMPTREVIEW_URL"
    if (answer := _answer_in(error)) is None:
        hint = "; PROMPTREVIEW_URL should have no path" if error.code == 404 else ""
        return f"{error.code} {error.reason}{hint}"
    if error.code == 401:
        return f"{answer.get('detail')}. Check PROMPTREVIEW_TOKEN (401)"
    if "base" in answer:
        raise OtherBaseError(answer["base"]) from None
    if "missing" in answer:
        raise ContentMissingError(answer["missing"]) from None
    return f"{answer.get('detail', error.reason)} ({error.code})"
