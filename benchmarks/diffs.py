"""The text diff, in process, against difflib and git."""

import difflib
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.corpus import prose
from benchmarks.measuring import Row, medians
from promptreview.compare.fixtures import compare


def run(folder: Path) -> Iterator[Row]:
    chance = random.Random(1)
    old = prose(chance, 40_000)[:40_000]
    new = _with_edits(old, 10, chance)
    ours, words, git = medians(
        _ours(old, new),
        lambda: difflib.SequenceMatcher(None, old.split(), new.split()).get_opcodes(),
        _git(folder, old, new),
        repeats=15,
    )
    yield Row("diff of 40 KB with 10 edits", ours, "`difflib` on words", words, 1 / 15)
    yield Row("the same", ours, "`git diff --word-diff`", git)

    old, new = (prose(chance, 4_200_000)[:4_000_000] for _ in range(2))
    repeating = "the same words again and again.\n" * 125_000
    rewritten, repetitive, git = medians(
        _ours(old, new),
        _ours(repeating, _with_edits(repeating, 10, chance)),
        _git(folder, old, new),
        repeats=5,
    )
    yield Row("diff of 4 MB, rewritten", rewritten, "`git diff --word-diff`", git, 1 / 3)
    yield Row("diff of 4 MB, repetitive, with 10 edits", repetitive, "the rewritten one", rewritten)


def _with_edits(text: str, count: int, chance: random.Random) -> str:
    for at in sorted(chance.sample(range(len(text)), count), reverse=True):
        text = f"{text[:at]} changed {text[at + 5 :]}"
    return text


def _ours(old: str, new: str) -> Callable[[], object]:
    """From bytes to findings, with the search for secrets: all that `diff` does with a file."""
    before, after = old.encode(), new.encode()
    return lambda: compare("prompt.txt", before, after)


def _git(folder: Path, old: str, new: str) -> Callable[[], object]:
    (folder / "old").write_text(old)
    (folder / "new").write_text(new)
    command = ["git", "diff", "--no-index", "--word-diff", "old", "new"]
    return lambda: subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
