"""Where in the project a class or a builder is now. Nothing here imports a module."""

import ast
import re
import sys
from functools import cached_property
from pathlib import Path

from promptreview.config import Workspace
from promptreview.files import walk
from promptreview.formats.documents import Json
from promptreview.recording.codec.names import find_loaded
from promptreview.recording.migrate.declared_names import fields_in
from promptreview.recording.source_files import is_recorded, parsed

_DEFINES = re.compile(rb"\bclass |\brecord\b")


class ProjectCode:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def unlisted_modules(self, function: str = "") -> list[str]:
        """Modules that `builders` leaves out, and that have a builder, or one of this name."""
        listed = tuple(f"{module}." for module in self._workspace.settings.builders)
        return sorted(
            {
                module
                for module, name, is_builder in self._definitions
                if is_builder and function in ("", name) and not f"{module}.".startswith(listed)
            }
        )

    def is_own(self, kind: type) -> bool:
        file = Path(getattr(sys.modules.get(kind.__module__), "__file__", None) or "/").resolve()
        return file.is_relative_to(self._workspace.root) and "site-packages" not in file.parts

    def class_for(self, name: str, value: dict[str, Json]) -> type | None:
        """The class of that name, or else the only one with its short name or its fields."""
        if isinstance(found := find_loaded(name), type):
            return found
        module, _, qualname = name.partition(":")
        if (module, qualname, False) in self._definitions:
            return None  # It still exists, but nothing has imported it.
        matches = [each for each in self._classes if each.__qualname__ == qualname]
        if len(matches) != 1:
            fields = set(value.get("fields") or ())
            matches = [
                each
                for each in matches or self._classes
                if fields and fields_in(each).names.keys() == fields
            ]
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _classes(self) -> list[type]:
        modules = {module for module, _, _ in self._definitions} & sys.modules.keys()
        found = (
            each
            for module in sorted(modules)
            for each in vars(sys.modules[module]).values()
            if isinstance(each, type) and each.__module__ == module
        )
        return list(dict.fromkeys(found))

    @cached_property
    def _definitions(self) -> set[tuple[str, str, bool]]:
        """The module and name of each class and builder, and whether it is a builder."""
        root = self._workspace.root
        return {
            (_module_at(path), node.name, not isinstance(node, ast.ClassDef))
            for path, tree, _ in parsed(root, walk(root), _DEFINES)
            for node in ast.walk(tree)
            if isinstance(node, ast.ClassDef)
            or (isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and is_recorded(node))
        }


def _module_at(path: str) -> str:
    steps = Path(path.removeprefix("src/")).with_suffix("").parts
    return ".".join(steps).removesuffix(".__init__")
