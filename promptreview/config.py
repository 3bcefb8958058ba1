"""A project's settings: `[tool.promptreview]` in pyproject.toml, or promptreview.toml."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from promptreview.charsets import to_text
from promptreview.errors import PromptReviewError
from promptreview.files import walk
from promptreview.paths import glob_pattern
from promptreview.stored import to_stored

SETTINGS_FILES = ("promptreview.toml", "pyproject.toml")
USUAL_FOLDERS = (
    "**/fixtures/**",
    "**/cassettes/**",
    "**/vcr_cassettes/**",
    "**/__snapshots__/**",
    "**/__agent_snapshots__/**",
    "**/.snapshots/**",
    "**/.agentprdiff/baselines/**",
)
# In the setting `fixtures`, this stands for the usual folders.
USUAL = "$usual"
# A folder called "fixtures" often holds code as well. Explicit globs take whatever they match.
_NOT_A_RECORDING = re.compile(r".*(\.pyc?|(^|/)\.(gitkeep|gitignore|gitattributes|DS_Store))")


class UnknownSettingError(PromptReviewError):
    pass


@dataclass(frozen=True)
class Settings:
    fixtures: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    builders: tuple[str, ...] = ()
    capture: bool = False
    setup: tuple[str, ...] = ()
    record_to: str = "fixtures"
    max_recordings: int = 200
    require_exit_coverage: bool = False
    mask_paths: tuple[str, ...] = ()
    mask_patterns: tuple[str, ...] = ()
    enum_paths: tuple[str, ...] = ()
    compare_called_tools: bool = True
    only_tools: tuple[str, ...] = ()
    allow_secrets: tuple[str, ...] = ()
    stale_after_days: int = 90

    @classmethod
    def parse(cls, table: Mapping[str, Any]) -> "Settings":
        if not isinstance(table, Mapping):
            raise PromptReviewError("the settings must be a table")
        defaults = {field.name: field.default for field in fields(cls)}
        values = {}
        for key, value in table.items():
            name = key.replace("-", "_")
            if name not in defaults:
                raise UnknownSettingError(f"unknown setting {key!r}; known: {', '.join(defaults)}")
            values[name] = _checked(name, value, defaults[name])
        return cls(**values)

    @classmethod
    def from_stored(cls, table: Mapping[str, Any]) -> "Settings":
        """Another version may have stored a setting that this one cannot use. It is left out."""
        values = {}
        for field in fields(cls):
            with suppress(KeyError, PromptReviewError):
                values[field.name] = _checked(field.name, table[field.name], field.default)
        return cls(**values)

    def as_json(self) -> dict[str, Any]:
        return to_stored(self)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], ...]:
        has_usual = not self.fixtures or USUAL in self.fixtures
        usual = (*USUAL_FOLDERS, self.record_to) if has_usual else ()
        return tuple(map(glob_pattern, (self.fixtures, usual, self.exclude)))

    def is_fixture(self, path: str) -> bool:
        named, usual, _ = self._patterns
        is_wanted = named.fullmatch(path) or (
            usual.fullmatch(path) and not _NOT_A_RECORDING.fullmatch(path)
        )
        return bool(is_wanted) and not self.is_excluded(path)

    def is_excluded(self, path: str) -> bool:
        return bool(self._patterns[2].fullmatch(path))


def _checked(name: str, value: object, default: object) -> Any:
    if isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            return tuple(items)
        expected = "a list of strings"
    elif type(value) is type(default) and not (isinstance(value, int) and value < 0):
        return value
    else:
        expected = {bool: "true or false", int: "a whole number", str: "a string"}[type(default)]
    raise PromptReviewError(f"the setting {name!r} must be {expected}, not {value!r}")


@dataclass(frozen=True)
class Workspace:
    """A project's folder and its settings."""

    root: Path
    settings: Settings

    @classmethod
    def find(cls, start: Path | None = None) -> "Workspace":
        """The nearest folder with settings, else the repository's root, else `start`."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            settings = settings_in(folder)
            if settings is not None or (folder / ".git").exists():
                return cls(folder, settings or Settings())
        return cls(start, Settings())

    def name(self, file: Path) -> str:
        """A file's path as fixtures are named: from the root, with forward slashes."""
        file = file.resolve()
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()

    def fixture_files(self, within: Sequence[Path] = ()) -> Iterator[Path]:
        """The fixtures in the given places, or in the whole project.

        A file that is named directly always counts. So does every file of a named folder in which
        the settings match none.
        """
        for place in within or [self.root]:
            if not place.exists():
                raise PromptReviewError(f"{place} does not exist")
            if place.is_file():
                yield place
                continue
            prefix = f"{self.name(place)}/".removeprefix("./")
            names = list(walk(place))
            wanted = [name for name in names if self.settings.is_fixture(prefix + name)]
            files = (place / name for name in wanted or (names if prefix else ()))
            yield from filter(Path.is_file, files)


def settings_from(read: Callable[[str], bytes | None]) -> Settings | None:
    """`read` gives the bytes of a file in one folder, or None if there is no such file."""
    for name in SETTINGS_FILES:
        if (data := read(name)) is None:
            continue
        text = to_text(data, errors="replace")
        if name == "pyproject.toml" and "promptreview" not in text:
            continue  # Not parsed, so that a syntax error in it does not stop us.
        try:
            document = tomllib.loads(text)
            tools = document.get("tool")
            table = tools.get("promptreview") if isinstance(tools, dict) else None
            if table is not None or name == "promptreview.toml":
                return Settings.parse(document if table is None else table)
        except (ValueError, PromptReviewError) as error:
            raise PromptReviewError(f"{name}: {error}") from error
    return None


def settings_in(folder: Path) -> Settings | None:
    def read(name: str) -> bytes | None:
        return (folder / name).read_bytes() if (folder / name).is_file() else None

    try:
        return settings_from(read)
    except PromptReviewError as error:
        raise PromptReviewError(f"{folder}{os.sep}{error}") from error
