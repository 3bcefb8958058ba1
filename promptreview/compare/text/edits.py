"""Hunks as the edits that a card shows, each with the sentence or line that it stands in."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Kind
from promptreview.compare.text.diff import Hunk
from promptreview.compare.text.lead_ins import lead_in
from promptreview.compare.values import FEW_NUMBERS, SHORTEST_VECTOR
from promptreview.hashing import fingerprint

# The end of a sentence or a line. The full stop in a list's "1." or "12." does not count.
_SENTENCE_END = re.compile(r"\n|[.!?](?<!^\d\.)(?<!^\d\d\.)[\"')\]*]*[ \t]+|[。！？]", re.MULTILINE)
# A sentence that goes on for longer than this on one side of an edit is cut there.
_LONGEST_CONTEXT = 300
_LONGEST_HINT = 70
_SHORTEST_REWRITE = 60
_SHORT_GAP = 60
_NUMBERS = re.compile(r"[\d\s.,eE+-]+")


def edit_of(kind: Kind, old: str, new: str, run: Sequence[Hunk], scope: str) -> Edit:
    """The edit for the hunks of one sentence. `scope` names the text, such as "user message"."""
    first, last = run[0], run[-1]
    removed, added = old[first.old_start : last.old_end], new[first.new_start : last.new_end]
    # The key leaves out the unchanged text between hunks, which may differ from fixture to fixture.
    changed = (
        text
        for hunk in run
        for text in (old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end])
    )
    start = _sentence_start(new, first.new_start)
    is_closed = all(_ends_sentence(text) for text in (removed, added) if text)
    end = last.new_end
    if not (is_closed and (start == first.new_start or (removed and added))):
        end = _sentence_end(new, last.new_end)
    return Edit.of(
        kind,
        fingerprint(kind, scope, *changed),
        scope,
        before=new[start : first.new_start],
        removed=removed,
        added=added,
        after=new[last.new_end : end],
        kept=tuple(
            (a.old_end - first.old_start, a.new_end - first.new_start, b.old_start - a.old_end)
            for a, b in pairwise(run)
        ),
        lead=_lead(new, first.new_start, added) if added else _lead(old, first.old_start, removed),
        above=_hint(new, start) if start == first.new_start else "",
    )


def _lead(text: str, start: int, changed: str) -> str:
    """A hunk may start with the line break before the line that it is about."""
    return lead_in(text, start + len(changed) - len(changed.lstrip() or changed))


def join_rewrites(old: str, hunks: list[Hunk]) -> list[Hunk]:
    """Joins the hunks of a mostly rewritten paragraph, whose remaining words match by chance."""
    joined: list[Hunk] = []
    for close in _split(hunks, lambda a, b: _are_close(old[a.old_end : b.old_start])):
        changed = sum(each.size for each in close)
        kept = sum(b.old_start - a.old_end for a, b in pairwise(close))
        is_mostly_new = kept * (1 if len(close) > 2 else 4) <= changed
        if (is_mostly_new and changed + kept >= _SHORTEST_REWRITE) or _is_vector(old, close):
            first, last = close[0], close[-1]
            ends = (first.old_start, last.old_end, first.new_start, last.new_end)
            joined.append(first if first is last else Hunk(*ends))
        else:
            joined += close
    return joined


def _is_vector(old: str, hunks: Sequence[Hunk]) -> bool:
    """Do the hunks lie in a long list of numbers, such as an embedding? That is one edit."""
    start, end = hunks[0].old_start, hunks[-1].old_end
    return (
        len(hunks) > FEW_NUMBERS
        and _NUMBERS.fullmatch(old, start, end) is not None
        and old.count(",", start, end) + 1 >= SHORTEST_VECTOR
    )


def _are_close(gap: str) -> bool:
    return len(gap) <= (_SHORT_GAP // 4 if "\n\n" in gap else _SHORT_GAP)


def runs_of(old: str, hunks: Sequence[Hunk]) -> list[list[Hunk]]:
    """Hunks that are read together: those of one sentence."""
    return _split(hunks, partial(_belong_together, old))


def _split(hunks: Sequence[Hunk], are_together: Callable[[Hunk, Hunk], bool]) -> list[list[Hunk]]:
    runs: list[list[Hunk]] = []
    for hunk in hunks:
        if runs and are_together(runs[-1][-1], hunk):
            runs[-1].append(hunk)
        else:
            runs.append([hunk])
    return runs


def _belong_together(old: str, first: Hunk, second: Hunk) -> bool:
    gap = old[first.old_end : second.old_start]
    return len(gap) <= _LONGEST_CONTEXT and not _SENTENCE_END.search(gap)


def _ends_sentence(text: str) -> bool:
    return any(match.end() == len(text) for match in _SENTENCE_END.finditer(text, len(text) - 8))


def _sentence_start(text: str, at: int) -> int:
    earliest = max(at - _LONGEST_CONTEXT, 0)
    return max(
        (match.end() for match in _SENTENCE_END.finditer(text, earliest, at)), default=earliest
    )


def _sentence_end(text: str, at: int) -> int:
    match = _SENTENCE_END.search(text, at, at + _LONGEST_CONTEXT)
    return match.start() + len(match[0].rstrip()) if match else at + _LONGEST_CONTEXT


def _hint(text: str, start: int) -> str:
    tail = text[max(start - _LONGEST_HINT, 0) : start]
    line = tail[tail.rstrip().rfind("\n") + 1 :]
    return "…" + line.partition(" ")[2] if len(line) == _LONGEST_HINT else line
