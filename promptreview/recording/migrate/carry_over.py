"""Giving fixtures the content and the names that the next recording would give them."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from promptreview import formats
from promptreview.config import Workspace
from promptreview.errors import FormatError
from promptreview.files import read_fixture
from promptreview.formats.documents import Json, Prompt
from promptreview.recording.migrate.advice import Advice, Advisor
from promptreview.recording.outcomes import Outcome
from promptreview.recording.record.fixture_files import (
    Fixture,
    entry_hash,
    folder_for,
    load_fixture,
    with_checksum,
)
from promptreview.user_files import RefusedError, change_file, real_path

_HASH = re.compile(r"[0-9a-f]{12}(?=\.json$)")


@dataclass
class Carried:
    # All that there is to replay afterwards.
    files: list[Path] = field(default_factory=list)
    moved: int = 0
    # Old fixtures whose turn has been recorded again already.
    removed: int = 0
    steps: Counter[str] = field(default_factory=Counter)
    # Files that stay, as when their new form does not replay, each with the reason.
    failed: dict[Path, str] = field(default_factory=dict)
    # Of those that were moved, the ones whose outputs differ too.
    edited: list[Outcome] = field(default_factory=list)


def carry_over(
    workspace: Workspace,
    advisor: Advisor,
    check: Callable[[Path, bytes], Outcome],
    files: list[Path],
) -> Carried:
    """A file about which there is an open question stays as it is."""
    carried, root = Carried(), workspace.root

    def carry(file: Path, before: bytes, advice: Advice) -> Path | None:
        # Asked first, so that no new file is written for one that cannot be removed.
        if real_path(file, root) != file.parent.resolve() / file.name:
            raise RefusedError(file, "it is a symbolic link; carry over its target, and link again")
        fixture = advice.fixture
        if advice.questions:
            only_values = all(each.flag == "--set" for each in advice.questions)
            newer = advisor.recordings_of(fixture["builder"]) if only_values else []
            if not any(_is_same_turn(each, fixture) for each in newer):
                return file
            _remove(file, before, root)
            carried.removed += 1
            return None
        target = _new_path(workspace, file, fixture)
        moves = target.resolve() != file.resolve()
        if moves and target.exists():
            if not _has_same_input(target, fixture):
                return file
            _remove(file, before, root)
            carried.removed += 1
            return target
        data = with_checksum(fixture)
        outcome = check(target, data)
        if outcome.verdict == "error" or (outcome.verdict == "skipped" and _is_hand_edited(file)):
            carried.failed[file] = outcome.reason
            return file
        change_file(target, outcome.fresh or data, expected=None if moves else before, root=root)
        if moves:
            _remove(file, before, root)
        carried.moved += 1
        carried.steps.update(advice.steps)
        if outcome.findings:
            carried.edited.append(outcome)
        return target

    # All the advice first, because moving a file changes which builders have recordings.
    plans = [(file.absolute(), read_fixture(file), advisor.advice(file)) for file in files]
    kept = []
    for file, before, advice in plans:
        try:
            kept.append(carry(file, before, advice) if advice else file)
        except RefusedError as refusal:
            carried.failed[file] = refusal.cause
            kept.append(file)
    # A link leads nowhere once its target has moved.
    carried.files = list(dict.fromkeys(file for file in kept if file and file.exists()))
    return carried


def _new_path(workspace: Workspace, file: Path, fixture: Fixture) -> Path:
    """Where the recorder would look for it. A folder or a name that the user chose is kept."""
    folder = file.parent
    old_builder = load_fixture(read_fixture(file))["builder"]
    if folder.name == folder_for(workspace, old_builder).name:
        folder = folder.with_name(folder_for(workspace, fixture["builder"]).name)
    name = entry_hash(fixture)
    known = next(folder.glob(f"*{name}.json"), None)
    return known or folder / _HASH.sub(name, file.name)


def _has_same_input(file: Path, fixture: Fixture) -> bool:
    with suppress(FormatError):
        return entry_hash(load_fixture(read_fixture(file))) == entry_hash(fixture)
    return False


def _is_hand_edited(file: Path) -> bool:
    """A new checksum would hide the edit, unless the builder runs and replaces the outputs."""
    document = formats.read(read_fixture(file), file.name)
    return not isinstance(document, Prompt) or document.hand_edited


def _is_same_turn(newer: Fixture, old: Fixture) -> bool:
    """Whether `newer` only adds parameters or fields to `old`."""
    if any(newer.get(key) != old.get(key) for key in ("builder", "shape")):
        return False
    return newer.get("input") != old["input"] and all(
        _includes(newer.get(key) or {}, old[key], may_add_keys=True) for key in ("input", "state")
    )


def _includes(new: Json, old: Json, *, may_add_keys: bool = False) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_includes, new, old))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new)
    if "$object" in old:
        is_same_class = old["$object"] == new.get("$object")
        return is_same_class and _includes(new["fields"], old["fields"], may_add_keys=True)
    has_keys = old.keys() <= new.keys() if may_add_keys else old.keys() == new.keys()
    return has_keys and all(_includes(new[key], item) for key, item in old.items())


def _remove(file: Path, expected: bytes, root: Path) -> None:
    change_file(file, None, expected=expected, root=root)
    with suppress(OSError):
        file.parent.rmdir()
