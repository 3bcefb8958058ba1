"""Giving fixtures the content and the names that the next recording would give them."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from promptreview import formats
from promptreview.config import Workspace
from promptreview.errors import FormatError
from promptreview.files import read_fixture, write_atomically
from promptreview.formats.documents import Json, Prompt
from promptreview.recording.carrying.advice import Advice
from promptreview.recording.carrying.successors import Fixture
from promptreview.recording.outcomes import Outcome
from promptreview.recording.replay import Replayer
from promptreview.recording.turns import entry_hash, folder_for, load_fixture, with_checksum

_HASH = re.compile(r"[0-9a-f]{12}(?=\.json$)")


@dataclass
class Carried:
    """`files` are all that there is to replay afterwards."""

    files: list[Path] = field(default_factory=list)
    moved: int = 0
    # Old fixtures whose turn has been recorded again already.
    removed: int = 0
    steps: Counter[str] = field(default_factory=Counter)
    # Why each of these could not be replayed in its new form, and so stays.
    failed: dict[Path, str] = field(default_factory=dict)
    # Of those that were moved, the ones whose outputs differ too.
    edited: list[Outcome] = field(default_factory=list)


def carry_over(workspace: Workspace, replayer: Replayer, files: list[Path]) -> Carried:
    """All is worked out before the first file moves. One that is in doubt stays as it is."""
    carried = Carried()
    plans = [(file, replayer.advice(file)) for file in files]
    for file, advice in plans:
        kept = _carry(workspace, replayer, file, advice, carried) if advice else file
        if kept:
            carried.files.append(kept)
    carried.files = list(dict.fromkeys(file.resolve() for file in carried.files))
    return carried


def _carry(
    workspace: Workspace, replayer: Replayer, file: Path, advice: Advice, carried: Carried
) -> Path | None:
    fixture, folder = advice.fixture, folder_for(workspace, advice.fixture["builder"])
    if advice.doubts:
        newer = replayer.successors.recordings(folder) if advice.only_lacks_values else []
        if not any(_covers(each, fixture) for each in newer):
            return file
        _remove(file)
        carried.removed += 1
        return None
    target = _place(workspace, file, fixture)
    if target != file.resolve() and target.exists():
        if not _holds_entry(target, fixture):
            return file
        _remove(file)
        carried.removed += 1
        return target
    data = with_checksum(fixture)
    outcome = replayer.check(target, data)
    if outcome.verdict == "error" or (outcome.verdict == "skipped" and not _is_intact(file)):
        carried.failed[file] = outcome.reason
        return file
    write_atomically(target, outcome.fresh or data)
    if target != file.resolve():
        _remove(file)
    carried.moved += 1
    carried.steps.update(advice.steps)
    if outcome.findings:
        carried.edited.append(outcome)
    return target


def _place(workspace: Workspace, file: Path, fixture: Fixture) -> Path:
    """Where the recorder would look for it. A folder or a name that the user chose is kept."""
    folder = file.resolve().parent
    old_builder = load_fixture(read_fixture(file))["builder"]
    if folder.name == folder_for(workspace, old_builder).name:
        folder = folder.with_name(folder_for(workspace, fixture["builder"]).name)
    name = entry_hash(fixture)
    known = next(folder.glob(f"*{name}.json"), None)
    return known or folder / _HASH.sub(name, file.name)


def _holds_entry(file: Path, fixture: Fixture) -> bool:
    with suppress(FormatError):
        return entry_hash(load_fixture(read_fixture(file))) == entry_hash(fixture)
    return False


def _is_intact(file: Path) -> bool:
    """Outputs that no builder has confirmed must not get a new checksum."""
    document = formats.read(read_fixture(file), file.name)
    return isinstance(document, Prompt) and not document.hand_edited


def _covers(newer: Fixture, old: Fixture) -> bool:
    """Is it the same turn, recorded with a parameter or a field that the old one lacks?"""
    if any(newer.get(key) != old.get(key) for key in ("builder", "shape")):
        return False
    return newer.get("input") != old["input"] and all(
        _includes(newer.get(key) or {}, old[key], are_names=True) for key in ("input", "state")
    )


def _includes(new: Json, old: Json, *, are_names: bool = False) -> bool:
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_includes, new, old))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new)
    if "$object" in old:
        is_same_class = old["$object"] == new.get("$object")
        return is_same_class and _includes(new["fields"], old["fields"], are_names=True)
    has_keys = old.keys() <= new.keys() if are_names else old.keys() == new.keys()
    return has_keys and all(_includes(new[key], item) for key, item in old.items())


def _remove(file: Path) -> None:
    file.unlink()
    with suppress(OSError):
        file.parent.rmdir()
