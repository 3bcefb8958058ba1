"""Which blocks only repeat edits that an earlier entry or request has shown."""

from collections import Counter
from collections.abc import Hashable

from promptreview.compare.kinds import Kind
from promptreview.compare.result import Block, Section
from promptreview.compare.text.edits import edit_of, runs_of

QUIET = ("same", "hidden")


class Repeats:
    """Blocks are named by their position among all blocks of all sections."""

    def __init__(self, sections: list[Section]) -> None:
        self.repeated: set[int] = set()
        # For each block, in how many sections its most common edit occurs.
        self.times: dict[int, int] = {}
        # For each section, the edits that no other has.
        self.own_edits = [0] * len(sections)
        if len(sections) < 2:
            return
        blocks = [(at, _edits(block)) for at, each in enumerate(sections) for block in each.blocks]
        occurs = Counter(edit for _, edit in {(at, edit) for at, edits in blocks for edit in edits})
        first_in: dict[Hashable, int] = {}
        for number, (section, edits) in enumerate(blocks):
            if edits and all(first_in.get(edit, section) < section for edit in edits):
                self.repeated.add(number)
            for edit in edits:
                first_in.setdefault(edit, section)
            self.times[number] = max(map(occurs.__getitem__, edits), default=0)
            self.own_edits[section] += sum(occurs[edit] == 1 for edit in edits)


def is_quiet(block: Block) -> bool:
    return block.status in QUIET or (block.derived and block.separator)


def _edits(block: Block) -> list[Hashable]:
    """As on cards, two edits are the same if their sentences are."""
    if is_quiet(block) or block.separator:
        return []
    old, new = block.old or "", block.new or ""
    if block.status == "removed":
        return [(block.path, "removed", "" if block.derived else old, *block.notes)]
    runs = runs_of(old, block.hunks)
    edits: list[Hashable] = [
        (block.path, edit_of(Kind.TEXT_CHANGED, old, new, run, "").shown) for run in runs
    ]
    return [*edits, *((block.path, said) for said in (*block.notes, *["moved"] * block.moved))]
