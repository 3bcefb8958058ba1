"""The `@record` decorator. A failure to record is logged, and never changes the call."""

import inspect
import logging
import os
from collections.abc import AsyncGenerator, Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast, overload

from promptreview.errors import PromptReviewError
from promptreview.recording.record import given
from promptreview.recording.record.builders import Builder, builders
from promptreview.recording.record.marks import BuilderCall, current_call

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


class _ObservedCall:
    """A call that is recorded, or that runs inside a builder that is recorded or replayed."""

    def __init__(self, builder: Builder, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        parent = current_call.get()
        self._builder = builder
        self._call = BuilderCall(parent, replaying=given.is_replaying())
        self._recorder = None
        if _is_on() and not self._call.replaying:
            with self._errors_logged():
                # Imported late, so that a product that never records starts as fast as before.
                from promptreview.recording.record.call_recorder import CallRecorder

                self._recorder = CallRecorder(builder, args, kwargs)
                self._call.givens = self._recorder.givens

    @contextmanager
    def running(self) -> Iterator[None]:
        token = current_call.set(self._call)
        try:
            with given.recording(self._call):
                yield
        finally:
            current_call.reset(token)

    def yielded(self, item: object) -> None:
        if self._recorder:
            with self._errors_logged():
                self._recorder.add_item(item)

    def returned(self, result: object) -> None:
        if self._recorder:
            with self._errors_logged():
                self._recorder.save(result, self._call)

    @contextmanager
    def _errors_logged(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._recorder = None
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
        if not _is_on() and current_call.get() is None:
            return function(*args, **kwargs)
        call = _ObservedCall(builder, args, kwargs)
        with call.running():
            result = function(*args, **kwargs)
        call.returned(result)
        return result

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        if not _is_on() and current_call.get() is None:
            return await function(*args, **kwargs)
        call = _ObservedCall(builder, args, kwargs)
        with call.running():
            result = await function(*args, **kwargs)
        call.returned(result)
        return result

    def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        if not _is_on() and current_call.get() is None:
            return (yield from function(*args, **kwargs))
        return (
            yield from _observe(_ObservedCall(builder, args, kwargs), function(*args, **kwargs))
        )

    async def async_generator(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        # Async generators have no `yield from`, so send, throw and close are passed on here.
        observed = _is_on() or current_call.get() is not None
        call = _ObservedCall(builder, args, kwargs) if observed else None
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


def _observe(call: _ObservedCall, inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """`yield from`, except that marks made by the consumer between two items do not count."""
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
