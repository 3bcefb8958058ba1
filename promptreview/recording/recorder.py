"""The `@record` decorator. Whatever happens to a recording, the call goes on unchanged."""

import inspect
import logging
import os
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast, overload

from promptreview.errors import PromptReviewError
from promptreview.recording import world
from promptreview.recording.marks import Capture, current
from promptreview.recording.registry import Builder, builders

F = TypeVar("F", bound=Callable[..., Any])
logger = logging.getLogger("promptreview")

_reported: set[str] = set()


@overload
def record(function: F, /) -> F: ...
@overload
def record(*, state: Sequence[str] = (), ignore: Sequence[str] = ()) -> Callable[[F], F]: ...
def record(
    function: Any = None, /, *, state: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Any:
    """Record this prompt builder's calls while `PROMPTREVIEW_RECORD=1`.

    `state` names what it reads besides its arguments: a global of its module, or
    "package.module:NAME". `ignore` names arguments, or "self.attribute", that cannot be
    recorded; replay passes None for them.
    """

    def decorate(function: Any) -> Any:
        if isinstance(function, classmethod | staticmethod):
            return type(function)(decorate(function.__func__))
        builder = Builder(
            function,
            *((names,) if isinstance(names, str) else tuple(names) for names in (state, ignore)),
        )
        builders[builder.name] = builder
        return wraps(function)(_wrapper_for(builder))

    return decorate if function is None else decorate(function)


def _is_on() -> bool:
    return os.environ.get("PROMPTREVIEW_RECORD") == "1"


class _Call:
    """One call under observation."""

    def __init__(self, builder: Builder, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        parent = current.get()
        self._builder = builder
        self._capture = Capture(parent, replaying=world.is_replaying())
        self._turn = None
        if _is_on() and not self._capture.replaying:
            with self._errors_logged():
                # Loaded only now, so that a product that never records pays nothing for it.
                from promptreview.recording.turns import Turn

                self._turn = Turn(builder, args, kwargs)
                self._capture.givens = self._turn.givens

    @contextmanager
    def running(self) -> Iterator[None]:
        token = current.set(self._capture)
        try:
            with world.recording(self._capture):
                yield
        finally:
            current.reset(token)

    def yielded(self, item: object) -> None:
        if self._turn:
            with self._errors_logged():
                self._turn.add_item(item)

    def returned(self, result: object) -> None:
        if self._turn:
            with self._errors_logged():
                self._turn.save(result, self._capture)

    @contextmanager
    def _errors_logged(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._turn = None
            message = f"{self._builder.name} was not recorded: {error}"
            if message not in _reported and len(_reported) < 1000:
                _reported.add(message)
                logger.warning(
                    "promptreview: %s",
                    message,
                    exc_info=not isinstance(error, PromptReviewError | OSError),
                )


def _wrapper_for(builder: Builder) -> Callable[..., Any]:
    function = builder.function

    def plain(*args: Any, **kwargs: Any) -> Any:
        if not _is_on() and current.get() is None:
            return function(*args, **kwargs)
        call = _Call(builder, args, kwargs)
        with call.running():
            result = function(*args, **kwargs)
        call.returned(result)
        return result

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        if not _is_on() and current.get() is None:
            return await function(*args, **kwargs)
        call = _Call(builder, args, kwargs)
        with call.running():
            result = await function(*args, **kwargs)
        call.returned(result)
        return result

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        if not _is_on() and current.get() is None:
            return (yield from function(*args, **kwargs))
        return (yield from _observe(_Call(builder, args, kwargs), function(*args, **kwargs)))

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        # There is no `yield from` for these, so each step is handed on by hand.
        observed = _is_on() or current.get() is not None
        call = _Call(builder, args, kwargs) if observed else None
        inner = function(*args, **kwargs)
        resume, value = inner.asend, cast(Any, None)
        while True:
            try:
                if call is None:
                    item = await resume(value)
                else:
                    with call.running():
                        item = await resume(value)
                    call.yielded(item)
            except StopAsyncIteration:
                break
            try:
                resume, value = inner.asend, (yield item)
            except GeneratorExit:
                await inner.aclose()
                raise
            except BaseException as error:
                resume, value = inner.athrow, error
        if call:
            call.returned(None)

    if inspect.isasyncgenfunction(function):
        return async_generator
    if inspect.isgeneratorfunction(function):
        return generator
    return coroutine if inspect.iscoroutinefunction(function) else plain


def _observe(call: _Call, inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """`yield from`, with the capture active only while the builder's own code runs."""
    resume: Callable[[Any], Any] = inner.send
    value = None
    while True:
        try:
            with call.running():
                item = resume(value)
        except StopIteration as end:
            call.returned(end.value)
            return end.value
        call.yielded(item)
        try:
            resume, value = inner.send, (yield item)
        except GeneratorExit:
            inner.close()
            raise
        except BaseException as error:
            resume, value = inner.throw, error
