"""How much of a repository's prompt text some fixture holds."""

from collections.abc import Iterable, Sequence

from promptreview.config import Settings
from promptreview.sources import evidence, folders
from promptreview.sources.edits import cut_up, probes_of
from promptreview.sources.outcome import PromptCoverage, Unpinned
from promptreview.sources.texts import Text, fixed_pieces

# A phrase is held if each run of this many characters in it is in some fixture.
_RUN = 24


def _runs(text: str) -> Iterable[str]:
    """Those that start at a word. A text without spaces has one at each character."""
    starts = (
        at for at in range(len(text) - _RUN + 1) if not at or text[at - 1] == " " or text[at] > "~"
    )
    return (text[at : at + _RUN] for at in starts)


def measure(texts: Sequence[Text], sent: Iterable[str], settings: Settings) -> PromptCoverage:
    """`sent` has each distinct text of the fixtures."""
    lines = set(sent)
    runs = {hash(run) for line in lines for run in _runs(line)}
    short = "\n".join(lines)

    def is_held(phrase: str) -> bool:
        own = [hash(run) for run in _runs(phrase)]
        # A run may start in the middle of a fixture's word only at a phrase's start.
        return runs.issuperset(own[1:]) if own[1:] else phrase in short

    total, unpinned = 0, []
    for text in texts:
        is_named = evidence.is_named_a_prompt(text, settings)
        if is_named or (not folders.is_aside(text.path) and any(map(is_held, probes_of(text)))):
            phrases = [each for piece in fixed_pieces(text.text) for each in cut_up(piece)]
            total += sum(map(len, phrases))
            if lacking := [each for each in phrases if not is_held(each)]:
                size = sum(map(len, lacking))
                unpinned.append(Unpinned(text.path, text.line_of(lacking[0]), text.name, size))
    unpinned.sort(key=lambda each: -each.size)
    return PromptCoverage(total, total - sum(each.size for each in unpinned), unpinned)
