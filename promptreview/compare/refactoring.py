"""Changes to how a prompt is built and where it is kept, told apart from changes to the prompt."""

import re
from dataclasses import replace

from promptreview.compare.findings import Edit, Finding, Refactoring
from promptreview.compare.kinds import Kind, Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.compare.values import (
    ABSENT,
    CLASS_TAGS,
    ValuePair,
    child_path,
    show,
    unequal_values,
)
from promptreview.formats.documents import Json
from promptreview.hashing import fingerprint

_INDEX = re.compile(r"\[\d+\]")


def compare_inputs(result: Comparison, kind: Kind, path: str, old: Json, new: Json) -> None:
    """A parameter or a field that was renamed or added is one edit, whatever its values."""
    _Inputs(result, kind).compare(path, old, new, is_declared=True)


def mark_refactoring(result: Comparison) -> None:
    """Marks the edits that belong on the card for a refactoring."""
    edits = list(result.edits.values())
    is_alone = all(has_trait(edit.kind, Trait.NOT_SENT) for edit in edits)
    is_rebuilt = any(edit.refactoring or edit.kind == Kind.BUILDER_CHANGED for edit in edits)
    is_renamed = any(edit.kind == Kind.FIXTURE_RENAMED for edit in edits)
    if not (is_rebuilt or (is_renamed and is_alone)):
        return
    mark: Refactoring = "alone" if is_alone else "with edits"
    for shown, edit in result.edits.items():
        if has_trait(edit.kind, Trait.NOT_SENT):
            result.edits[shown] = replace(edit, refactoring=mark)


class _Inputs:
    def __init__(self, result: Comparison, kind: Kind) -> None:
        self._result, self._kind = result, kind

    def compare(self, path: str, old: Json, new: Json, *, is_declared: bool = False) -> None:
        """With `is_declared`, the keys are names in the code, and not data."""
        if isinstance(old, dict) and isinstance(new, dict):
            self._mappings(path, old, new, is_declared)
        elif _are_lists_of_objects(old, new):
            for index, sides in enumerate(zip(old, new, strict=True)):
                self.compare(f"{path}[{index}]", *sides)
        else:
            for pair in unequal_values(old, new, path):
                self._result.report_value(self._kind, pair.path, pair)

    def _mappings(self, path: str, old: Json, new: Json, is_declared: bool) -> None:
        renames = _renames(old, new)
        for was, now in renames.items():
            where = child_path(path, was)
            self._result.report(Finding.of(self._kind, where, f"renamed to {now}"), None)
            self._note(where, f"Renamed in {path}", was, now)
        old = {renames.get(name, name): item for name, item in old.items()}
        is_object = "$object" in old and "$object" in new
        if is_object:
            old = _with_given_renamed(old, new)
        for name in old | new:
            pair = ValuePair(
                child_path(path, name), name, old.get(name, ABSENT), new.get(name, ABSENT)
            )
            if name in CLASS_TAGS and name in old and name in new and pair.old != pair.new:
                self._report(pair, f"Class of {path}", str(pair.old), str(pair.new))
            elif is_declared and pair.old is ABSENT:
                self._report(pair, f"{pair.path} added", "", pair.texts[1])
            elif is_declared and pair.new is ABSENT:
                self._report(pair, f"{pair.path} removed", pair.texts[0], "")
            else:
                are_fields = is_object and name == "fields"
                self.compare(pair.path, pair.old, pair.new, is_declared=are_fields)

    def _report(self, pair: ValuePair, title: str, removed: str, added: str) -> None:
        values = {"recorded": show(pair.old), "now": show(pair.new)}
        self._result.report(Finding.of(self._kind, pair.path, pair.summary, None, **values), None)
        self._note(pair.path, title, removed, added)

    def _note(self, where: str, title: str, removed: str, added: str) -> None:
        key = fingerprint(self._kind, _INDEX.sub("[]", where), bool(removed), bool(added))
        edit = Edit.of(self._kind, key, _INDEX.sub("[]", title), removed=removed, added=added)
        self._result.note(replace(edit, refactoring="with edits"), where)


def _are_lists_of_objects(old: Json, new: Json) -> bool:
    are_lists = isinstance(old, list) and isinstance(new, list) and len(old) == len(new)
    return are_lists and any(isinstance(item, dict | list) for item in old)


def _renames(old: dict[str, Json], new: dict[str, Json]) -> dict[str, str]:
    """Keys that went, each with a key that came with the same value."""
    gone, came = (
        [key for key in one if key not in other] for one, other in ((old, new), (new, old))
    )
    holders: dict[str, list[str]] = {}
    for name in reversed(came):
        holders.setdefault(fingerprint(new[name]), []).append(name)
    renames = {was: names.pop() for was in gone if (names := holders.get(fingerprint(old[was])))}
    if len(gone) == len(came) == 1 and _are_objects(old[gone[0]], new[came[0]]):
        return {gone[0]: came[0]}  # Its class or its fields may have been renamed with it.
    return renames


def _are_objects(*values: Json) -> bool:
    return all(isinstance(value, dict) and "$object" in value for value in values)


def _with_given_renamed(old: dict[str, Json], new: dict[str, Json]) -> dict[str, Json]:
    """Applies renamed fields to `given`, the list of fields that a pydantic model's caller set."""
    match old, new:
        case {"given": list(given), "fields": dict(fields)}, {"fields": dict(new_fields)} if (
            renames := _renames(fields, new_fields)
        ) and all(isinstance(name, str) for name in given):
            return old | {"given": sorted(str(renames.get(name, name)) for name in given)}
    return old
