"""Pairing the entries of a snapshot file, or the outputs of a prompt."""

from collections.abc import Mapping

from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.names import without_numbers
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.values import values_in
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact

_Entry = tuple[str, Json]


def pair_entries(old: Mapping[str, Json], new: Mapping[str, Json]) -> dict[str, str]:
    """New name to old name."""
    same = {name: name for name in new if name in old and old[name] == new[name]}
    if len(old) == 1 and old.keys() == new.keys():
        return {name: name for name in new}
    traits = Traits[_Entry](
        # Two settings that both say `true` are not one setting under a new name.
        content=lambda entry: compact(entry[1]) if _has_words(entry) else "",
        names=[lambda entry: without_numbers(entry[0])],
        profile=lambda entry: Profile.of(values_in(entry[1]), label=entry[0]),
        kind=lambda entry: "words" if _has_words(entry) else None,
        is_ordered=False,
    )
    gone, come = ([each for each in side.items() if each[0] not in same] for side in (old, new))
    return same | {second[0]: first[0] for first, second in Pairing(gone, come, traits).pairs()}


def _has_words(entry: _Entry) -> bool:
    return any(" " in text or not text.isascii() for text in values_in(entry[1]))
