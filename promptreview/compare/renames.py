"""Pairing a new fixture with the deleted one that it succeeds."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping

from promptreview import formats
from promptreview.compare.pairing import endpoint
from promptreview.formats.documents import Cassette, Prompt
from promptreview.formats.jsontext import compact
from promptreview.hashing import fingerprint

_HASH_IN_NAME = re.compile(r"(?<![0-9a-z])[0-9a-f]{7,}(?![0-9a-z])")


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
                if (kin := key(path, content)) is not None:
                    families[kin][side].append(path)
        for olds, news in families.values():
            if not only_if_sure or len(olds) == len(news) == 1:
                for before, after in zip(olds, news, strict=False):
                    pairs[after] = before
                    del old[before], new[after]

    pair_by(lambda _path, content: content)
    pair_by(lambda path, content: _what_was_asked(path, load(content)))
    pair_by(lambda path, _content: _without_hash(path), only_if_sure=True)
    return pairs


def _what_was_asked(path: str, data: bytes) -> str | None:
    match formats.read(data, path):
        case Prompt() as prompt if prompt.input is not None:
            return fingerprint(prompt.builder, prompt.input)
        case Cassette(interactions=(first, *_)):
            return fingerprint(endpoint(first.request), compact(first.request.body.value))
    return None


def _without_hash(path: str) -> str | None:
    stripped = _HASH_IN_NAME.sub("*", path)
    return stripped if stripped != path else None
