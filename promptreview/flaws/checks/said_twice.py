"""A section, a long paragraph or a message that is sent twice."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from promptreview.compare.kinds import Kind
from promptreview.compare.text.structure import Structure, TextSection
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    is_fenced,
)
from promptreview.flaws.sent import Passage, Sent

_LONG_PARAGRAPH = 120
_SHORTEST_SECTION = 20
# People do say "yes" or "go on" twice.
_SHORTEST_MESSAGE = 16
_MOST_REPEATS = 20
_TITLE = re.compile(r"\n(#{1,6} [^\n]++\n++[^\n]++|<[\w-]++>\n[^\n<]{20,}+)")


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    text = passage.text
    if len(text) < 2 * _SHORTEST_SECTION:
        return
    pieces = text.split("\n\n")
    pieces = pieces if pieces[1:] else text.split("\n")
    paragraphs = _repeated([each.strip() for each in pieces if len(each) >= _LONG_PARAGRAPH])
    # Finding the sections is slow, and few changes repeat the start of one.
    repeats = (*paragraphs, *_repeated(_TITLE.findall("\n" + text)))
    if all(_is_in_both(each, text, other) for each in repeats[:_MOST_REPEATS]):
        return
    structure = Structure(text)
    sections = structure.sections(())
    spans = list(_sections_twice(text, sections))
    for paragraph in paragraphs[:_MOST_REPEATS]:
        at = text.rfind(paragraph)
        is_told = any(start <= at + len(paragraph) // 2 < end for _, start, end in spans)
        if not is_told and _is_needless(text, paragraph, sections):
            spans.append(("the paragraph " + quoted(paragraph, 50), at, at + len(paragraph)))
    for what, start, end in spans:
        said = text[start:end].strip()
        is_own = not passage.is_data or other.text.count(said) == 1
        if is_own and not _is_in_both(said[:_LONG_PARAGRAPH], text, other):
            subject, message = said.partition("\n")[0][:80], f"the model reads {what} twice"
            yield Flaw.of(Kind.SAID_TWICE, subject, passage.where, message, text, (start, end))


def _is_in_both(said: str, text: str, other: Other) -> bool:
    """Then the change neither brings it in nor mends it."""

    def repeats(each: str) -> bool:
        return each.find(said, each.find(said) + 1) > 0

    return repeats(text) and any(map(repeats, other.texts[:_MOST_REPEATS]))


def _repeated(texts: list[str]) -> list[str]:
    if len(set(texts)) == len(texts):
        return []
    return [text for text, times in Counter(texts).items() if times > 1 and text]


def _sections_twice(text: str, sections: list[TextSection]) -> Iterator[tuple[str, int, int]]:
    first: dict[tuple[str, ...], TextSection] = {}
    twice: set[TextSection] = set()
    for each in sections:
        body = text[each.body_start : each.end].strip()
        # Other text may follow the last of the two, under no heading of its own.
        start = body.partition("\n\n")[0] if each.level is not None else body
        # Two parents may each need the same short subsection.
        parents = () if len(body) >= _LONG_PARAGRAPH else (it.name for it in each.ancestors)
        earlier = first.setdefault((*parents, each.name, start), each)
        is_sibling = earlier.parent is each.parent or each.level is not None
        if earlier is not each and is_sibling and len(start) >= _SHORTEST_SECTION:
            other_body = text[earlier.body_start : earlier.end].strip()
            if body.startswith(other_body) or other_body.startswith(body):
                twice.add(each)
                if each.parent not in twice and not _is_example(each):
                    yield f"the section {quoted(each.name)}", each.start, each.end


def _is_needless(text: str, paragraph: str, sections: list[TextSection]) -> bool:
    """Not so if it is said once about each of several things, such as tools or examples."""
    places = text.find(paragraph), text.rfind(paragraph)
    if paragraph.startswith(("<", "```")) or any(is_fenced(text, at) for at in places):
        return False
    first, last = (
        next((each for each in sections if each.start <= at < each.end), None) for at in places
    )
    if any(each and _is_example(each) for each in (first, last)):
        return False
    # The first heading is often the title of the whole.
    are_parts = all(each and each.parent not in (None, sections[0]) for each in (first, last))
    return first is last or (not are_parts and text.count(paragraph) == 2)


def _is_example(section: TextSection) -> bool:
    return any("example" in each.name.casefold() for each in (*section.ancestors, section))


def in_requests(requests: Sequence[Sent], _: Other) -> Iterator[Flaw]:
    for sent in requests:
        instructions = [each for each in sent.passages if each.role == "instructions"]
        if again := _repeated(
            [it.text for it in instructions if len(it.text) >= _SHORTEST_MESSAGE]
        ):
            message = f"the model reads the instructions twice: {quoted(again[0])}"
            yield Flaw.of(Kind.SAID_TWICE, again[0][:80], sent.where, message, again[0])
        if len(sent.passages) < 2:
            continue
        first, last = sent.passages[-2:]
        # A call or an image between the two has no text.
        is_newest = last.message == len(sent.messages) and last.message - first.message < 2
        is_same = first.role == last.role == "user" and first.text.strip() == last.text.strip()
        if is_newest and is_same and len(last.text) >= _SHORTEST_MESSAGE:
            message = f"the model reads the newest message twice: {quoted(last.text)}"
            yield Flaw.of(Kind.SAID_TWICE, "", last.where, message, last.text)
