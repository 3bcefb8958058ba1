"""The functions that `@record` has decorated."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from promptreview.recording.codec.names import name_of


@dataclass(frozen=True)
class Builder:
    function: Callable[..., Any]
    state: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return name_of(self.function)

    @property
    def outside_state(self) -> list[str]:
        """`state` without the attributes of `self`, which are recorded as an argument."""
        return [name for name in self.state if not name.startswith("self.")]


# Replay calls nothing that is not in here.
builders: dict[str, Builder] = {}


def function_in(builder: str) -> str:
    """For "shop.prompt:Bot.build", "build"."""
    return builder.replace(":", ".").rpartition(".")[2]


def is_generator(builder: Builder) -> bool:
    return inspect.isgeneratorfunction(builder.function) or inspect.isasyncgenfunction(
        builder.function
    )


def self_parameter(builder: Builder) -> str | None:
    """The name of a method's `self` or `cls`."""
    first = next(iter(inspect.signature(builder.function).parameters), None)
    return first if first in ("self", "cls") and "." in builder.function.__qualname__ else None
