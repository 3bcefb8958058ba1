"""Stopping a replayed builder that does what it must not, such as asking a model."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NoReturn
from urllib.parse import urlsplit

from promptreview.errors import PromptReviewError
from promptreview.recording.capture.http_clients import SentRequest, listening
from promptreview.recording.capture.model_requests import model_request


class _Stopped(BaseException):
    """Not an `Exception`, so that the builder's handlers and an SDK's retries let it through."""


class Stopper:
    """Works from any thread, and even if the builder catches `BaseException`."""

    def __init__(self) -> None:
        self._reasons: list[str] = []

    def stop(self, reason: str) -> NoReturn:
        self._reasons.append(reason)
        raise _Stopped(reason)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Raises the first reason for a stop, whether the builder then returned or raised."""
        try:
            yield
        except BaseException as error:
            if not self._reasons or isinstance(error, KeyboardInterrupt):
                raise
        if self._reasons:
            raise PromptReviewError(self._reasons[0])


def without_models(stopper: Stopper) -> AbstractContextManager[None]:
    """A model would cost money on each replay, and its answer would end up in the fixture."""

    def check(sent: SentRequest) -> None:
        if model_request(sent):
            # Only the host, since the rest of an address may hold a key.
            host = urlsplit(sent.url).hostname
            stopper.stop(
                f"stopped: the builder sends a request to a model at {host}, "
                "which replay never does. Put that call inside promptreview.given(name, function) "
                "and record again, or pin the request with `capture = true` in place of @record"
            )

    return listening(check)
