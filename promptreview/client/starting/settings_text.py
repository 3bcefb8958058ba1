"""Writing settings as TOML, and adding one to a file that a person wrote."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from promptreview.charsets import to_text
from promptreview.user_files import change_file


def as_toml(**lists: tuple[str, ...]) -> str:
    return tomlkit.dumps({name: _array(items) for name, items in lists.items() if items})


def add_builders(file: Path, modules: tuple[str, ...]) -> None:
    with _editing(file) as table:
        listed = table.get("builders", [])
        if isinstance(listed, Array):
            listed.extend(modules)
        else:
            table["builders"] = [listed, *modules] if listed else list(modules)


def turn_on(file: Path, name: str) -> bool:
    """False if the file has that setting already, since `false` is a choice too."""
    with _editing(file) as table:
        if is_new := not any(key.replace("-", "_") == name for key in table):
            table[name] = True
    return is_new


@contextmanager
def _editing(file: Path) -> Iterator[Any]:
    """The other settings, the comments and the line ends stay as they are."""
    before = file.read_bytes()
    text = to_text(before)
    newline = "\r\n" if "\r\n" in text else "\n"
    document = tomlkit.parse(text.replace(newline, "\n"))
    yield document.get("tool", {}).get("promptreview", document)
    if (after := tomlkit.dumps(document).replace("\n", newline)) != text:
        change_file(file, after.encode(), expected=before, root=file.parent)


def _array(items: tuple[str, ...]) -> Array:
    return tomlkit.item(list(items)).multiline(True)
