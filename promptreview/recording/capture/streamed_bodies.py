"""Copying a body that can be read only once, while its client reads it."""

from collections.abc import AsyncIterator, Callable, Iterator
from types import AsyncGeneratorType, GeneratorType
from typing import Any
from weakref import WeakSet

from promptreview import limits

# requests shows one body twice: when it is prepared, and when it is sent.
_passing: WeakSet[Any] = WeakSet()


def is_streamed(body: object) -> bool:
    """Not a file, of which a client also asks the length and the position."""
    return isinstance(body, Iterator | AsyncIterator) and not hasattr(body, "read")


def is_being_copied(body: object) -> bool:
    return isinstance(body, GeneratorType | AsyncGeneratorType) and body in _passing


def copied(body: Any, done: Callable[[bytes], None]) -> Any:
    """Yields what `body` yields. Calls `done` at its end, unless it is too large for a fixture."""
    kept = bytearray()

    def keep(chunk: Any) -> Any:
        if len(kept) <= limits.FILE_BYTES and isinstance(
            chunk, str | bytes | bytearray | memoryview
        ):
            kept.extend(chunk.encode("utf-8", "surrogatepass") if isinstance(chunk, str) else chunk)
        return chunk

    def end() -> None:
        if len(kept) <= limits.FILE_BYTES:
            done(bytes(kept))

    def passing() -> Iterator[Any]:
        yield from map(keep, body)
        end()

    async def passing_async() -> AsyncIterator[Any]:
        async for chunk in body:
            yield keep(chunk)
        end()

    stand_in = passing() if isinstance(body, Iterator) else passing_async()
    _passing.add(stand_in)
    return stand_in
