"""Writing settings as TOML, and adding one to a file that a person wrote."""

from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array


def as_toml(**lists: tuple[str, ...]) -> str:
    return tomlkit.dumps({name: _array(items) for name, items in lists.items() if items})


def add_builders(file: Path, modules: tuple[str, ...]) -> None:
    """Everything else in the file stays as it is, comments and line ends too."""
    newline = "\r\n" if b"\r\n" in file.read_bytes() else "\n"
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig"))
    table: Any = document.get("tool", {}).get("promptreview", document)
    listed = table.get("builders", [])
    if isinstance(listed, Array):
        listed.extend(modules)
    else:
        table["builders"] = [listed, *modules] if listed else list(modules)
    file.write_text(tomlkit.dumps(document), encoding="utf-8", newline=newline)


def _array(items: tuple[str, ...]) -> Array:
    return tomlkit.item(list(items)).multiline(True)
