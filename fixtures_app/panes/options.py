"""How the reader wants to see a diff. All of it is in the URL."""

from dataclasses import dataclass

from django.http import QueryDict

LAYOUTS = {"split": "Split", "unified": "Unified", "recorded": "Recorded", "now": "Now"}
ONE_SIDED = ("recorded", "now")
# These options are kept when the reader goes to the next change.
PREFERENCES = ("layout", "ws", "json")


def number(query: QueryDict, name: str) -> int | None:
    return parse_number(query.get(name, ""))


def numbers(query: QueryDict, name: str) -> list[int]:
    return [value for value in map(parse_number, query.getlist(name)) if value is not None]


def parse_number(text: str) -> int | None:
    text = text.replace(",", "").strip()
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 16 else None


@dataclass(frozen=True)
class Options:
    layout: str = "split"
    whitespace: bool = False
    unfold_json: bool = False
    # The blocks to show in full.
    opened: range = range(0)
    # The first row of this page.
    start: int = 0
    # A character to point at, and in which of the fixture's texts.
    at: int | None = None
    text: int = 0
    # A block to start from.
    block: int | None = None
    # One entry or request to show alone, with the edits that it shares with others too.
    only: int | None = None

    @classmethod
    def from_query(cls, query: QueryDict) -> "Options":
        first, last = number(query, "open"), number(query, "to")
        layout = query.get("layout", "")
        return cls(
            layout=layout if layout in LAYOUTS else "split",
            whitespace=query.get("ws") == "1",
            unfold_json=query.get("json") == "1",
            opened=range(0) if first is None else range(first, (last or first) + 1),
            start=number(query, "start") or 0,
            at=number(query, "at"),
            text=number(query, "text") or 0,
            block=number(query, "block") if first is None else first,
            only=number(query, "only"),
        )
