"""What makes an edit the same edit. The hashes are stored in decisions, so they never change."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from promptreview.hashing import fingerprint

# As `EditId.position`: the differences that no card shows.
UNSHOWN = -1


class Facts(NamedTuple):
    kind: str
    # In the structure: a section, a tool, a field.
    place: str
    # The whole sentence, list item or value.
    old: str
    new: str
    # What introduces its list or paragraph.
    lead: str = ""
    # Whatever else tells it from another edit with the same facts.
    mark: str = ""
    # The entry, request, message or call that holds it. An approval is bound to it, as to the
    # fixture. A rejection is not.
    holder: str = ""


class EditId(NamedTuple):
    # What an approval names. It is exact to the byte, and is another once the edit has landed.
    key: str
    # What a rejection names. White space makes no difference to it.
    identity: str
    # Equal for an edit and its rewording.
    spot: str = ""
    # The `sentence_id` of each that it brings in or takes away, with spaces between them.
    # A new file has hundreds, and a list would take ten times the memory.
    sentences: str = ""
    # Among its change's edits.
    position: int = UNSHOWN
    is_new_file: bool = False
    is_addition: bool = False
    # See `keys.words_on_card`.
    words: str = ""

    @property
    def sentences_and_leads(self) -> list[tuple[str, str]]:
        return [each.partition(":")[::2] for each in self.sentences.split()]


def identify(facts: Facts, spent: Container[str] = (), occurrence: int = 0) -> EditId:
    """`spent` has the keys that have landed in this fixture. Their approvals are used up."""
    old, new = (" ".join(text.split()) or text for text in (facts.old, facts.new))
    return EditId(
        key=next(key for key in keys_of(facts, occurrence) if key not in spent),
        identity=fingerprint(facts.kind, facts.place, old, new, facts.lead, facts.mark)[:20],
        spot=fingerprint(facts.kind, facts.place, old, facts.lead)[:20],
        is_addition=not facts.old,
    )


def keys_of(facts: Facts, occurrence: int) -> Iterator[str]:
    """For the first time that the edit is made in a fixture, the second time, and so on."""
    return (fingerprint(*facts, occurrence, attempt)[:32] for attempt in count())


def sentence_id(sentence: str, *, added: bool, lead: str, place: str) -> str:
    """A few words, such as "true" or "- yes", are the same sentence only at the same place."""
    words = len(sentence.split())
    stands_alone = words > 2 or (words == 2 and sentence[-1] in ".!?") or len(sentence) > 30
    where = "" if stands_alone or not sentence.isascii() else place
    own = fingerprint(added, sentence.rstrip(".!。"), where)[:16]
    return f"{own}:{fingerprint(lead)[:8]}" if lead else own


def from_rows(rows: Iterable[Sequence[object]]) -> list[EditId]:
    return [EditId(*row) for row in rows]  # type: ignore[arg-type]
