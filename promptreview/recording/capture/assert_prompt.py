"""Pinning a prompt in a test that mocks above HTTP."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from promptreview.errors import PromptReviewError

_receivers: list[Callable[[object], None]] = []


@contextmanager
def receiving(receiver: Callable[[object], None]) -> Iterator[None]:
    _receivers.append(receiver)
    try:
        yield
    finally:
        _receivers.remove(receiver)


def assert_prompt(value: object) -> None:
    """Pin a text, messages or a request. The test fails at its end if they differ."""
    if not _receivers:
        raise PromptReviewError(
            "assert_prompt works only inside a test that pytest runs, with promptreview's plugin on"
        )
    _receivers[-1](value)
