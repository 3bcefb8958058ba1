"""Pairing a new fixture with the deleted one that it succeeds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from promptreview import formats
from promptreview.compare.chat.parts import chat_parts, questions_in
from promptreview.compare.http.addresses import endpoint, split_url
from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.names import HASH_IN_NAME, without_numbers
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.values import values_in
from promptreview.formats.documents import Cassette, Document, Json, Prompt, Snapshot
from promptreview.formats.jsontext import compact
from promptreview.hashing import fingerprint

# A path, and the hash of its content.
_File = tuple[str, str]


class _Reading(NamedTuple):
    kind: str
    # Hashes of the call that was recorded, and of all that the product sent or wrote.
    call: str | None
    sent: str | None
    profile: Profile


def renumbered(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    """Edited files that count as deleted and added, because contents moved along their series.

    The mappings give the hash of each file that differs.
    """
    series: dict[str, set[str]] = defaultdict(set)
    for path in old.keys() | new.keys():
        series[without_numbers(path)].add(path)
    return {
        path
        for paths in series.values()
        if {old[each] for each in paths if each in old}
        & {new[each] for each in paths if each in new}
        for path in paths
        if path in old and path in new
    }


def pair_files(
    old: Mapping[str, str], new: Mapping[str, str], load: Callable[[str], bytes]
) -> list[tuple[str, str]]:
    """The old and the new path of each file that differs between two trees. "" is no file."""
    gone = {path: content for path, content in old.items() if content != new.get(path)}
    come = {path: content for path, content in new.items() if content != old.get(path)}
    edited = (gone.keys() & come.keys()) - renumbered(gone, come)
    deleted, added = ({path: side[path] for path in side.keys() - edited} for side in (gone, come))
    was = pair_renames(deleted, added, load) | {path: path for path in edited}
    pairs = [(path, "") for path in deleted.keys() - was.values()]
    pairs += [(was.get(path, ""), path) for path in come]
    return sorted(pairs, key=lambda pair: pair[1] or pair[0])


def pair_renames(
    deleted: Mapping[str, str], added: Mapping[str, str], load: Callable[[str], bytes]
) -> dict[str, str]:
    """New path to old path. The mappings give each path's hash, and `load` a hash's bytes."""
    old, new = sorted(deleted.items()), sorted(added.items())
    read = cache(lambda file: _read(formats.read(load(file[1]), file[0]), file[0]))

    def if_only_one(key: Callable[[_File], str | None]) -> Callable[[_File], str | None]:
        """Many cassettes start with the same request, such as one for a token."""
        counts = cache(lambda: [Counter(map(key, side)) for side in edited()])
        return lambda file: key(file) if all(side[key(file)] == 1 for side in counts()) else None

    def edited() -> list[list[_File]]:
        kept = set(deleted.values()) & set(added.values())
        return [[file for file in side if file[1] not in kept] for side in (old, new)]

    traits = Traits[_File](
        content=lambda file: file[1],
        names=[
            if_only_one(lambda file: read(file).call),
            if_only_one(lambda file: read(file).sent),
        ],
        profile=lambda file: read(file).profile,
        kind=lambda file: read(file).kind,
        is_ordered=False,
    )
    pairing = Pairing(old, new, traits)
    pairing.by_name(lambda file: read(file).call)
    pairing.by_name(lambda file: file[0])
    pairing.by_name(if_only_one(lambda file: HASH_IN_NAME.sub("*", file[0])))
    return {second[0]: first[0] for first, second in pairing.pairs()}


def _read(document: Document, path: str) -> _Reading:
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
    profile = Profile.of(values_in(sent), values_in(asked), path)
    whole = fingerprint(document.kind, sent) if profile.said else None
    return _Reading(document.kind, call, whole, profile)
