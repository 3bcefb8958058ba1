"""How a fixture names a class or a function, as in "shop.prompt:Customer"."""

import sys
from itertools import takewhile
from pathlib import Path
from typing import Any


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


def _module_at(file: Path) -> str:
    packages = takewhile(lambda folder: (folder / "__init__.py").exists(), file.resolve().parents)
    return ".".join(reversed([file.stem, *(folder.name for folder in packages)]))


def find_loaded(name: str) -> object:
    """Imports nothing and runs no `__getattr__`, so that a fixture cannot make code run."""
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for step in path.split("."):
        found = getattr(found, "__dict__", {}).get(step)
    return found
