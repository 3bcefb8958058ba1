"""Text that a stream spreads over its events."""

import re
from collections import defaultdict
from typing import NamedTuple

from promptreview.formats.documents import Json
from promptreview.providers import KNOWN

_TEXT_KEYS = {
    *("delta", "partial_json", "response", "token", "completion", "generation", "outputText"),
    *KNOWN.text_keys,
    *KNOWN.delta_text_keys,
    *KNOWN.argument_keys,
}
_INDEX_KEYS = frozenset(KNOWN.block_index_keys)
# Closing events repeat the whole text. A repeated piece of this length is that, and no token.
_SHORTEST_REPEAT = 20
_PIECE = re.compile(
    rf"""(?:delta|candidates)(?:\\*+["'])?:.{{0,200}}?"""
    rf"""\b(?:{"|".join(sorted(_TEXT_KEYS - {"delta"}))})\\*+":\s*\\*+"([^"\\]*)"""
    r"""|delta\\*+":\s*\\*+"([^"\\]*)""",
    re.DOTALL,
)


class Piece(NamedTuple):
    holder: dict[str, Json]
    key: str

    @property
    def text(self) -> str:
        return str(self.holder[self.key])


def runs_of(events: list[Json]) -> list[list[Piece]]:
    """The pieces of each text, such as one choice's content or one call's arguments."""
    runs: dict[tuple[object, ...], list[Piece]] = defaultdict(list)

    def walk(item: Json, block: tuple[object, ...]) -> None:
        if type(item) is list:
            for each in item:
                if type(each) is dict:
                    walk(each, block)
            return
        if not _INDEX_KEYS.isdisjoint(item):
            block = (*block, *(str(item[key]) for key in KNOWN.block_index_keys if key in item))
        for key, each in item.items():
            if type(each) is dict or type(each) is list:
                walk(each, (*block, key))
            elif each and key in _TEXT_KEYS and type(each) is str:
                run = runs[*block, key]
                if len(each) < _SHORTEST_REPEAT or not run or run[-1].text != each:
                    run.append(Piece(item, key))

    walk(events, ())
    return [run for run in runs.values() if len(run) > 1]


def joined(run: list[Piece]) -> str:
    return "".join(piece.text for piece in run)


def joined_in_text(text: str) -> str:
    """Joins a stream's pieces by a pattern, for a file that could not be parsed."""
    if "delta" not in text and "candidates" not in text:
        return ""
    return "".join(nested or direct for nested, direct in _PIECE.findall(text))
