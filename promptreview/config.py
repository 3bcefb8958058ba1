"""A project's settings: `[tool.promptreview]` in pyproject.toml, or promptreview.toml."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from promptreview.charsets import to_text
from promptreview.errors import LimitError, PromptReviewError
from promptreview.files import walk
from promptreview.paths import expand_braces, glob_pattern
from promptreview.stored import to_stored

OWN_FILE = "promptreview.toml"
SETTINGS_FILES = (OWN_FILE, "pyproject.toml")
# The settings that hold globs.
GLOB_SETTINGS = ("fixtures", "exclude", "allow_secrets", "prompt_paths", "exclude_source")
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
    capture_fake_models: bool = False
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
    meant_flaws: tuple[str, ...] = ()
    stale_after_days: int = 90
    check_source: bool = True
    prompt_paths: tuple[str, ...] = ()
    exclude_source: tuple[str, ...] = ()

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

    @property
    def captures(self) -> bool:
        return self.capture or self.capture_fake_models

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], ...]:
        has_usual = not self.fixtures or USUAL in self.fixtures
        usual = (*USUAL_FOLDERS, self.record_to) if has_usual else ()
        globs = self.fixtures, usual, self.exclude, self.prompt_paths, self.exclude_source
        return tuple(map(glob_pattern, (*globs, self.meant_flaws)))

    def is_fixture(self, path: str) -> bool:
        named, usual, *_ = self._patterns
        is_wanted = named.fullmatch(path) or (
            usual.fullmatch(path) and not _NOT_A_RECORDING.fullmatch(path)
        )
        return bool(is_wanted) and not self.is_excluded(path)

    def is_excluded(self, path: str) -> bool:
        return bool(self._patterns[2].fullmatch(path))

    def is_prompt_path(self, path: str) -> bool:
        return bool(self._patterns[3].fullmatch(path))

    def is_excluded_source(self, path: str) -> bool:
        return bool(self._patterns[4].fullmatch(path))

    def is_meant(self, path: str, kind: str, flaw_id: str) -> bool:
        is_named = kind in self.meant_flaws or flaw_id in self.meant_flaws
        return is_named or bool(self._patterns[5].fullmatch(path))


def _checked(name: str, value: object, default: object) -> Any:
    if isinstance(default, tuple):
        items = [value] if isinstance(value, str) else value
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            if name in (*GLOB_SETTINGS, "meant_flaws"):
                _check_braces(name, items)
            return tuple(items)
        expected = "a list of strings"
    elif type(value) is type(default) and not (isinstance(value, int) and value < 0):
        return value
    else:
        expected = {bool: "true or false", int: "a whole number", str: "a string"}[type(default)]
    raise PromptReviewError(f"the setting {name!r} must be {expected}, not {value!r}")


def _check_braces(name: str, globs: Sequence[str]) -> None:
    try:
        expand_braces(globs)
    except LimitError as error:
        raise PromptReviewError(f"the setting {name!r}: {error}") from None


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
            if found := settings_in(folder):
                return cls(folder, found.settings)
            if (folder / ".git").exists():
                return cls(folder, Settings())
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


class SettingsFile(NamedTuple):
    name: str
    settings: Settings


def settings_from(read: Callable[[str], bytes | None]) -> SettingsFile | None:
    """`read` gives the bytes of a file in one folder, or None if there is no such file."""
    found, in_use = [], []
    for name in SETTINGS_FILES:
        try:
            if (data := read(name)) is not None and (table := _table(name, data)) is not None:
                found.append(SettingsFile(name, Settings.parse(table)))
                in_use += found[-1:] if table else []
        except (ValueError, PromptReviewError) as error:
            raise PromptReviewError(f"{name}: {error}") from error
    if len(in_use) > 1:
        raise PromptReviewError(
            f"{' and '.join(SETTINGS_FILES)} both have settings. Move them all into one of the two"
        )
    return next(iter(in_use or found), None)


def _table(name: str, data: bytes) -> Any:
    """What one file sets. None for a pyproject.toml that has no table for us."""
    if name != OWN_FILE and "promptreview" not in to_text(data, errors="replace"):
        return None  # Not parsed, so that a syntax error in it does not stop us.
    try:
        document = tomllib.loads(to_text(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PromptReviewError(f"line {line} is not UTF-8. Save the file as UTF-8") from None
    if "promptreview" in document:
        raise PromptReviewError("the table must be called [tool.promptreview], not [promptreview]")
    tools = document.pop("tool") if isinstance(document.get("tool"), dict) else {}
    table = tools.get("promptreview")
    if name != OWN_FILE:
        return table
    outside = [*document, *(f"tool.{key}" for key in tools if key != "promptreview")]
    if tools and outside:
        raise PromptReviewError(f"{outside[0]!r} is outside [tool.promptreview]. Move it in there")
    return table if tools else document


def settings_in(folder: Path) -> SettingsFile | None:
    def read(name: str) -> bytes | None:
        return (folder / name).read_bytes() if (folder / name).is_file() else None

    try:
        return settings_from(read)
    except PromptReviewError as error:
        raise PromptReviewError(f"{folder}{os.sep}{error}") from error
