"""What a builder reads besides its arguments: taken at entry, and set again for a replay."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any

from promptreview.recording.codec.supported_types import UnrecordableError
from promptreview.recording.record.builders import Builder


def _locate(builder: Builder, name: str) -> tuple[Any, str]:
    module, _, path = name.rpartition(":")
    *owners, attribute = path.split(".")
    try:
        owner = reduce(getattr, owners, sys.modules[module or builder.function.__module__])
        getattr(owner, attribute)
    except (KeyError, AttributeError):
        raise UnrecordableError(
            f'the state "{name}" does not exist. Name a global, or "package.module:NAME"'
        ) from None
    return owner, attribute


def read_state(builder: Builder) -> dict[str, Any]:
    state = {}
    for name in builder.outside_state:
        value = getattr(*_locate(builder, name))
        try:
            state[name] = value.get() if isinstance(value, ContextVar) else value
        except LookupError:
            continue
    return state


@contextmanager
def with_state(builder: Builder, state: dict[str, Any]) -> Iterator[None]:
    """Only what the builder itself declares is set, whatever the fixture holds."""
    with ExitStack() as undo:
        for name in builder.outside_state:
            owner, attribute = _locate(builder, name)
            if name in state:
                undo.callback(_set(owner, attribute, state[name]))
            elif not isinstance(getattr(owner, attribute), ContextVar):
                raise UnrecordableError(
                    f'it was recorded without the state "{name}". Delete it and record again'
                )
        yield


def _set(owner: Any, attribute: str, value: Any) -> Callable[[], object]:
    present = getattr(owner, attribute)
    if isinstance(present, ContextVar):
        token = present.set(value)
        return lambda: present.reset(token)
    if type(present) is not type(value) or not isinstance(present, dict | list | set):
        setattr(owner, attribute, value)
        return lambda: setattr(owner, attribute, present)
    # In place, because other modules may have imported this very object.
    before = present.copy()
    _refill(present, value)

    def restore() -> None:
        _refill(present, before)
        setattr(owner, attribute, present)

    return restore


def _refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(content)
