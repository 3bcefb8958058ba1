"""Stopping a builder that is being replayed, from any thread and past any handler."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from promptreview.errors import PromptReviewError


class _Stopped(BaseException):
    """Not an `Exception`, so that the builder's handlers and an SDK's retries let it through."""


class Stopper:
    def __init__(self) -> None:
        self._reasons: list[str] = []

    def stop(self, reason: str) -> NoReturn:
        self._reasons.append(reason)
        raise _Stopped(reason)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Raises the first reason, whatever the builder made of being stopped."""
        try:
            yield
        except BaseException as error:
            if not self._reasons or isinstance(error, KeyboardInterrupt):
                raise
        if self._reasons:
            raise PromptReviewError(self._reasons[0])
