"""The edits between two versions of some source files' texts, and the phrases that tell them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.order import gaps, in_same_order
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.matching.words import sentences, words_in
from promptreview.compare.text.diff import diff_text
from promptreview.sources.evidence import FEWEST_WORDS, is_a_short_sentence
from promptreview.sources.texts import Text, fixed_pieces, plain, wording_of

# Characters on each side of a change that a phrase takes with it, and the most in one phrase.
_CONTEXT = 25
_LONGEST_PHRASE = 80
_PROBES = 3
_TRAITS = Traits[Text](
    content=lambda text: text.wording,
    # Many strings of a file have the name "description".
    names=[lambda text: text.place if text.name.isupper() or not text.name else None],
    profile=lambda text: Profile.of(text.paragraphs, label=f"{text.path} {text.name}"),
    is_ordered=False,
)


@dataclass(frozen=True)
class TextEdit:
    """Neighbouring paragraphs of one text that changed. A side that lacks the text is None."""

    old: Text | None
    new: Text | None
    gone: range
    come: range

    @property
    def texts(self) -> tuple[Text, ...]:
        """The new one first."""
        return tuple(each for each in (self.new, self.old) if each)

    def paragraphs(self, *, reach: int = 0) -> tuple[str, str]:
        """With `reach` unchanged ones on each side."""
        old, new = (
            "\n\n".join(text.paragraphs[max(at.start - reach, 0) : at.stop + reach]) if text else ""
            for text, at in ((self.old, self.gone), (self.new, self.come))
        )
        return old, new

    @property
    def shown(self) -> tuple[str, str]:
        """Under the paragraph before, if that leads up to them."""
        before = self.new.paragraphs[: self.come.start][-1:] if self.new else []
        lead = [each for each in before if each.endswith((":", "：")) or re.fullmatch("#.*", each)]
        old, new = ("\n\n".join(filter(None, [*lead, each])) for each in self.paragraphs())
        return old, new

    @cached_property
    def changed_words(self) -> tuple[str, str]:
        """Both sides, from where they first differ."""
        old, new = self.paragraphs()
        first = diff_text(old, new).hunks[0]
        return old[first.old_start :], new[first.new_start :]

    @property
    def line(self) -> int:
        if self.new:
            after = self.new.paragraphs[self.come.start :] or self.new.paragraphs[-1:]
            return self.new.line_of(self.changed_words[1] or "".join(after[:1]))
        return self.texts[0].line

    @cached_property
    def phrases(self) -> tuple[list[str], list[str]]:
        """Those that only the old text has, and those that only the new one has."""
        old, new = self.paragraphs(reach=1)
        hunks = diff_text(old, new).hunks
        lost = _phrases(old, [each[:2] for each in hunks], self.new)
        return lost, _phrases(new, [each[2:4] for each in hunks], self.old)


class TextMove(NamedTuple):
    """Sentences that went from a text in one file to a text in another."""

    texts: tuple[Text, Text]
    sentences: list[str]


def _differing(
    old: Sequence[Text], new: Sequence[Text], key: Callable[[Text], object]
) -> tuple[list[Text], list[Text]]:
    def only_in(own: Sequence[Text], other: Sequence[Text]) -> Iterator[Text]:
        left = Counter(map(key, other))
        for text in own:
            left[key(text)] -= 1
            if left[key(text)] < 0:
                yield text

    return list(only_in(old, new)), list(only_in(new, old))


def without_unchanged(old: Sequence[Text], new: Sequence[Text]) -> tuple[list[Text], list[Text]]:
    return _differing(old, new, lambda text: (text.place, text.wording))


def moves_between(old: Sequence[Text], new: Sequence[Text]) -> list[TextMove]:
    was, now = _holders(old), _holders(new)
    moved: dict[tuple[Text, Text], list[str]] = defaultdict(list)
    for said in sorted(was.keys() & now.keys()):
        left, came = _differing(was[said], now[said], lambda text: text.path)
        # One partner for each, or a sentence that many files have would make many moves.
        for pair in {*product(left, came[:1]), *product(left[:1], came)}:
            moved[pair].append(said)
    return [TextMove(*each) for each in moved.items()]


def _holders(texts: Sequence[Text]) -> dict[str, list[Text]]:
    """By sentence."""
    found: dict[str, list[Text]] = defaultdict(list)
    for text in texts:
        for said in filter(words_in, {text.wording, *_sentences(text.paragraphs)}):
            found[said].append(text)
    return found


def _exchanged(old: set[Text], new: set[Text]) -> Iterator[TextEdit]:
    """Among texts whose words all stay: a name that now stands for another one's words."""
    before = {text.place: text for text in sorted(old, key=lambda each: each.line) if text.name}
    for text in sorted(new, key=lambda each: (each.path, each.line)):
        if (was := before.get(text.place)) and was.wording != text.wording:
            yield TextEdit(was, text, range(len(was.paragraphs)), range(len(text.paragraphs)))


def edits_between(old: Sequence[Text], new: Sequence[Text]) -> Iterator[TextEdit]:
    """Sentences that only went from one string to another are no edit."""
    reworded = _differing(old, new, lambda text: text.wording)
    yield from _exchanged({*old} - {*reworded[0]}, {*new} - {*reworded[1]})
    old, new = reworded
    pairing = Pairing(old, new, _TRAITS)
    pairing.by_name(lambda text: text.place)
    partners = dict(pairing.partners)
    pairs = [(text, new[partners[at]] if at in partners else None) for at, text in enumerate(old)]
    added = [(None, new[at]) for at in sorted(set(range(len(new))) - set(partners.values()))]
    paragraphs = [[text.paragraphs if text else [] for text in pair] for pair in (*pairs, *added)]
    said = [[*map(_sentences, sides)] for sides in paragraphs]
    went = {each for was, now in said for each in was - now}
    came = {each for was, now in said for each in now - was}
    for (before, after), sides in zip((*pairs, *added), paragraphs, strict=True):
        kept = dict(in_same_order(*([*map(wording_of, side)] for side in sides)))
        for gone, come in gaps(kept, *map(len, sides)):
            edit = TextEdit(before, after, gone, come)
            was, now = edit.paragraphs()
            lost, gained = (
                _sentences([was]) - _sentences(sides[1]),
                _sentences([now]) - _sentences(sides[0]),
            )
            has_moved = (lost or gained) and lost <= came and gained <= went
            if wording_of(was) != wording_of(now) and not has_moved:
                yield edit


def _sentences(paragraphs: list[str]) -> frozenset[str]:
    return sentences(
        piece for each in paragraphs for line in each.split("\n") for piece in fixed_pieces(line)
    )


def probes_of(text: Text) -> list[str]:
    """Phrases by which a fixture shows that this text reaches a model."""
    found = [each for piece in fixed_pieces(text.text) for each in cut_up(piece)]
    telling = [each for each in found if _has_words(each, FEWEST_WORDS + 2)]
    return telling[:: len(telling) // _PROBES + 1]


def is_telling(phrase: str) -> bool:
    return _has_words(phrase, FEWEST_WORDS) or is_a_short_sentence(phrase)


def _has_words(phrase: str, fewest: int) -> bool:
    return len(words_in(phrase)) >= fewest and len(phrase.encode()) >= 5 * fewest


def _phrases(text: str, spans: list[tuple[int, int]], other: Text | None) -> list[str]:
    elsewhere = plain(other.text) if other else ""
    windows = (text[_word_end(text, a, -1) : _word_end(text, b, 1)] for a, b in spans)
    pieces = (piece for window in windows for piece in fixed_pieces(window))
    found = (each for piece in pieces for each in cut_up(piece))
    return [each for each in dict.fromkeys(found) if each not in elsewhere and words_in(each)]


def _word_end(text: str, at: int, direction: int) -> int:
    """Beyond the context, at a space outside any placeholder."""
    at = min(max(at + direction * _CONTEXT, 0), len(text))
    for _ in range(_LONGEST_PHRASE):
        is_inside = text.rfind("{", max(at - 60, 0), at) > text.rfind("}", max(at - 60, 0), at)
        if at in (0, len(text)) or (
            not is_inside and (text[at].isspace() or not text[at].isascii())
        ):
            break
        at += direction
    return at


def cut_up(piece: str) -> list[str]:
    """Into phrases of about equal length, at spaces if it has any."""
    size = len(piece) // (len(piece) // _LONGEST_PHRASE + 1) + 1
    return [each.strip() for each in re.findall(rf".{{1,{size}}}[!-~]{{0,40}}", piece)]
