"""Pairing a new fixture with the deleted one that it succeeds."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from promptreview import formats
from promptreview.compare.chat.parts import chat_parts, questions_in
from promptreview.compare.findings import Edit
from promptreview.compare.http.pairing import endpoint, split_url
from promptreview.compare.kinds import Kind, Severity
from promptreview.compare.likeness import Matcher, Profile, sentences
from promptreview.formats.documents import Cassette, Document, Json, Prompt, Snapshot
from promptreview.formats.jsontext import compact
from promptreview.hashing import fingerprint

HASH_IN_NAME = re.compile(r"(?<![0-9a-z])[0-9a-f]{7,}(?![0-9a-z])")
# In a recorded input, these name a class and are no part of its value.
CLASS_TAGS = ("$object", "$enum", "$class")


class _Reading(NamedTuple):
    # Hashes of the call that was recorded, and of all that the product sent or wrote.
    call: str | None
    sent: str | None
    profile: Profile


def pair_renames(
    deleted: Mapping[str, str], added: Mapping[str, str], load: Callable[[str], bytes]
) -> dict[str, str]:
    """New path to old path. The mappings give each path's hash, and `load` a hash's bytes."""
    old, new = dict(sorted(deleted.items())), dict(sorted(added.items()))
    pairs: dict[str, str] = {}

    @cache
    def read(path: str, content: str) -> _Reading:
        return _read(formats.read(load(content), path))

    def take(old_path: str, new_path: str) -> None:
        pairs[new_path] = old_path
        del old[old_path], new[new_path]

    def pair_by(key: Callable[[str, str], Hashable], *, only_if_sure: bool = True) -> None:
        if not old or not new:
            return
        families: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate((old, new)):
            for path, content in files.items():
                if (family := key(path, content)) is not None:
                    families[family][side].append(path)
        for old_members, new_members in families.values():
            if not only_if_sure or len(old_members) == len(new_members) == 1:
                for old_path, new_path in zip(old_members, new_members, strict=False):
                    take(old_path, new_path)

    pair_by(lambda _path, content: content, only_if_sure=False)
    changed = dict(old), dict(new)
    pair_by(lambda *file: read(*file).call)
    pair_by(lambda *file: read(*file).sent)
    if old and new:
        profiles = ({path: read(path, side[path]).profile for path in side} for side in changed)
        for new_path, old_path in Matcher(*profiles).pair(old, new).items():
            take(old_path, new_path)
    pair_by(lambda *file: read(*file).call, only_if_sure=False)
    pair_by(lambda path, _content: _without_hash(path))
    return pairs


def _read(document: Document) -> _Reading:
    """What a file is paired by. Responses are left out, since they differ in each recording."""
    call = None
    sent: list[Json] = []
    asked: list[Json] = []
    match document:
        case Prompt():
            sent = list(document.outputs.values())
            asked = [questions_in(chat_parts(each)) for each in sent]
            if document.input is not None:
                call, asked = fingerprint(document.builder, document.input), [document.input]
        case Cassette():
            for request in (each.request for each in document.interactions if each.request.url):
                body = request.body.value
                call = call or fingerprint(endpoint(request), compact(body))
                sent.append([endpoint(request), split_url(request.url)[2], body])
                asked.append(questions_in(chat_parts(body)) or [*split_url(request.url)[1:], body])
        case Snapshot():
            sent = [[each.name, each.arguments] for each in document.calls]
    profile = Profile(document.kind, sentences(values_in(sent)), sentences(values_in(asked)))
    whole = fingerprint(document.kind, sent) if profile.outputs else None
    return _Reading(call, whole, profile)


def values_in(value: Json) -> Iterator[str]:
    """The texts and numbers, without the names that a refactoring changes."""
    if isinstance(value, dict):
        is_object = "$object" in value
        for key, item in value.items():
            if key not in CLASS_TAGS and not (is_object and key == "given"):
                yield from values_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from values_in(item)
    elif isinstance(value, str | int | float):
        yield str(value)


def _without_hash(path: str) -> str | None:
    stripped = HASH_IN_NAME.sub("*", path)
    return stripped if stripped != path else None


def rename_edit(old_path: str, new_path: str) -> Edit:
    """The edit for a rename. All files that moved between the same two folders share it."""
    if HASH_IN_NAME.sub("*", old_path) == HASH_IN_NAME.sub("*", new_path):
        return Edit.of(
            Kind.FIXTURE_RENAMED, "new hash", "Renamed: only the hash in the name differs"
        )
    (old_folder, _, old_name), (new_folder, _, new_name) = (
        path.rpartition("/") for path in (old_path, new_path)
    )
    moved = old_folder != new_folder
    key = fingerprint(Kind.FIXTURE_RENAMED, (old_folder, new_folder) if moved else ())
    # A move to another folder can take a fixture out of the tests.
    severity: Severity = "review" if moved else "info"
    title = "Moved" if moved else "Renamed"
    removed, added, after = old_path, new_path, ""
    if HASH_IN_NAME.sub("*", old_name) == (pattern := HASH_IN_NAME.sub("*", new_name)):
        removed, added = old_path.removesuffix(old_name), new_path.removesuffix(new_name)
        after = new_name if old_name == new_name else pattern
    edit = Edit.of(Kind.FIXTURE_RENAMED, key, title, removed=removed, added=added, after=after)
    return replace(edit, severity=severity)
