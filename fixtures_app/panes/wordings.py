"""The Prompts page's text as HTML: stretches with one origin, differences, and search hits."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Indel

from fixtures_app.panes.markup import draw, draw_edit
from fixtures_app.prompts.document import Blame, Hit, Worded
from fixtures_app.prompts.sentences import Said
from promptreview.compare.matching.likeness import ALIKE
from promptreview.compare.text.diff import diff_text

# A wording that shares less of its words with the usual one is a text of its own.
_SHARED = 0.4
# Characters of its paragraph on each side of a hit.
_AROUND = 300
_GAP = '<span class="muted">… </span>'


class Stretch(NamedTuple):
    html: SafeString
    # None for text that only gives the context.
    blame: Blame | None


class ShownWording(NamedTuple):
    worded: Worded
    stretches: list[Stretch]
    # Only what differs from the usual wording is shown.
    is_marked: bool


def shown(section: Sequence[Worded], blame: Mapping[str, Blame]) -> list[ShownWording]:
    """The first wording whole, and the others beside it."""
    usual, found = section[0].sentences, []
    for each in section:
        is_marked = each is not section[0] and _likeness(usual, each.sentences) >= _SHARED
        whole = ((draw(it.text), it.key) for it in _without_heading(each))
        pieces = _differences(usual, each.sentences) if is_marked else whole
        found.append(ShownWording(each, _stretches(pieces, blame), is_marked))
    return found


def _without_heading(worded: Worded) -> list[Said]:
    """The page has the section's name as its own heading."""
    name = worded.wording.section.rpartition(" › ")[2]
    at, first = next(((n, it) for n, it in enumerate(worded.sentences) if it.key), (0, None))
    is_heading = first and first.words.strip("#= ") == name
    return (worded.sentences[at + 1 :] if is_heading else []) or worded.sentences


def _likeness(one: Sequence[Said], other: Sequence[Said]) -> float:
    words = ([word for it in side for word in it.text.split()] for side in (one, other))
    return Indel.normalized_similarity(*words)


def _stretches(pieces: Iterator[tuple[str, str]], blame: Mapping[str, Blame]) -> list[Stretch]:
    """A piece without a key goes with its neighbour."""
    found: list[tuple[list[str], Blame | None]] = []
    for html, key in pieces:
        own = blame.get(key)
        if not found or (own and found[-1][1] and own != found[-1][1]):
            found.append(([], own))
        found[-1][0].append(html)
        found[-1] = found[-1][0], found[-1][1] or own
    return [Stretch(mark_safe("".join(html).rstrip()), own) for html, own in found]


def _differences(old: Sequence[Said], new: Sequence[Said]) -> Iterator[tuple[str, str]]:
    old_at = new_at = 0
    texts = ([each.text.strip() for each in side] for side in (old, new))
    for same in Indel.opcodes(*texts).as_matching_blocks():
        gone, come = old[old_at : same.a], new[new_at : same.b]
        if len(gone) == len(come):
            for was, now in zip(gone, come, strict=True):
                yield _reworded(was, now), now.key
        else:
            yield from ((_marked("del", each.text), "") for each in gone)
            yield from ((_marked("ins", each.text), each.key) for each in come)
        old_at, new_at = same.a + same.size, same.b + same.size
        if same.size:
            yield _GAP + "\n", ""


def _reworded(was: Said, now: Said) -> str:
    if _likeness([was], [now]) < ALIKE:
        return _marked("del", was.text) + _marked("ins", now.text)
    old, html, at = was.text.strip(), [], 0
    new = now.text.strip()
    for hunk in diff_text(old, new).hunks:
        html += [
            draw(new[at : hunk.new_start]),
            _marked("del", old[hunk.old_start : hunk.old_end]),
            _marked("ins", new[hunk.new_start : hunk.new_end]),
        ]
        at = hunk.new_end
    return "".join(html) + draw(new[at:] + now.text[len(now.text.rstrip()) :])


def _marked(tag: str, text: str) -> str:
    words = text.rstrip() or text
    return f"<{tag}>{draw_edit(words)}</{tag}>{text[len(words) :]}" if text else ""


def in_paragraph(hit: Hit, words: Sequence[str]) -> SafeString:
    """A long paragraph keeps its start, which may say what a list is of."""
    at = next(n for n, each in enumerate(hit.sentences) if each.key == hit.row.key)
    texts, start, end = [each.text for each in hit.sentences], at, at + 1
    while start and not _ends_paragraph(texts[start - 1]):
        start -= 1
    while end < len(texts) and not _ends_paragraph(texts[end - 1]):
        end += 1
    before, after = texts[start:at], texts[at + 1 : end]
    near_before, near_after = _near(before[:0:-1])[::-1], _near(after)
    html: list[str] = [draw("".join(before[:1]))]
    html += [_GAP * (len(near_before) < len(before) - 1), draw("".join(near_before))]
    tag = "del" if hit.blame.gone and not hit.row.fixtures else "strong"
    html += [f"<{tag}>{_found(texts[at].rstrip(), words)}</{tag}>"]
    html += [texts[at][len(texts[at].rstrip()) :], draw("".join(near_after))]
    return mark_safe("".join([*html, _GAP * (len(near_after) < len(after))]).rstrip())


def _ends_paragraph(text: str) -> bool:
    words = text.rstrip()
    return text.count("\n", len(words)) > 1 and not words.endswith(":")


def _near(texts: Sequence[str]) -> list[str]:
    near, room = [], _AROUND
    for text in texts:
        if (room := room - len(text)) < 0:
            break
        near.append(text)
    return near


def _found(text: str, words: Sequence[str]) -> str:
    longest_first = sorted(words, key=len, reverse=True)
    pattern = "|".join(r"\s+".join(map(re.escape, each.split())) for each in longest_first)
    parts = re.split(f"({pattern})", text, flags=re.IGNORECASE)
    return "".join(f"<mark>{draw(it)}</mark>" if n % 2 else draw(it) for n, it in enumerate(parts))
