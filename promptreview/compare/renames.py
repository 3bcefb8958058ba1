"""Pairing a new fixture with the deleted one that it succeeds."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from promptreview import formats
from promptreview.compare.findings import Edit
from promptreview.compare.http.pairing import endpoint
from promptreview.compare.kinds import Kind, Severity
from promptreview.formats.documents import Cassette, Prompt
from promptreview.formats.jsontext import compact
from promptreview.hashing import fingerprint

HASH_IN_NAME = re.compile(r"(?<![0-9a-z])[0-9a-f]{7,}(?![0-9a-z])")


def pair_renames(
    deleted: Mapping[str, str], added: Mapping[str, str], load: Callable[[str], bytes]
) -> dict[str, str]:
    """New path to old path. The mappings give each path's hash, and `load` a hash's bytes."""
    old, new = dict(sorted(deleted.items())), dict(sorted(added.items()))
    pairs: dict[str, str] = {}

    def pair_by(key: Callable[[str, str], Hashable], *, only_if_sure: bool = False) -> None:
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
                    pairs[new_path] = old_path
                    del old[old_path], new[new_path]

    pair_by(lambda _path, content: content)
    pair_by(lambda path, content: _what_was_asked(path, load(content)))
    pair_by(lambda path, _content: _without_hash(path), only_if_sure=True)
    return pairs


def _what_was_asked(path: str, data: bytes) -> str | None:
    match formats.read(data, path):
        case Prompt() as prompt if prompt.input is not None:
            return fingerprint(prompt.builder, prompt.input)
        case Cassette(interactions=(first, *_)) if first.request.url:
            return fingerprint(endpoint(first.request), compact(first.request.body.value))
    return None


def _without_hash(path: str) -> str | None:
    stripped = HASH_IN_NAME.sub("*", path)
    return stripped if stripped != path else None


def rename_edit(old_path: str, new_path: str) -> Edit:
    """Files that moved between the same two folders share it."""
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
    after = new_name if old_name == new_name else ""
    removed, added = (path.removesuffix(after) for path in (old_path, new_path))
    edit = Edit.of(Kind.FIXTURE_RENAMED, key, title, removed=removed, added=added, after=after)
    return replace(edit, severity=severity)
