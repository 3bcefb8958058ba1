"""The recorded builders, and the names that things have in a fixture."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any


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


def name_of(thing: Any) -> str:
    module = thing.__module__
    if module in ("__main__", "__mp_main__"):
        # A script is imported under its file's name on replay.
        main = sys.modules[module]
        module = (
            main.__spec__.name
            if main.__spec__
            else _module_at(Path(getattr(main, "__file__", module)))
        )
    return f"{module}:{thing.__qualname__}"


def function_in(builder: str) -> str:
    """The last step of a builder's name, without its module or class."""
    return builder.replace(":", ".").rpartition(".")[2]


def _module_at(file: Path) -> str:
    packages = takewhile(lambda folder: (folder / "__init__.py").exists(), file.resolve().parents)
    return ".".join(reversed([file.stem, *(folder.name for folder in packages)]))


def find_loaded(name: str) -> object:
    """Looks only in what is imported already, and runs no `__getattr__` on the way."""
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for step in path.split("."):
        found = getattr(found, "__dict__", {}).get(step)
    return found
