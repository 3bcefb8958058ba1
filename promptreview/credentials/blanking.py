"""Keeping secrets out of everything that is shown or written."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from promptreview.credentials import looks, streamed
from promptreview.credentials.secret import Secret, fingerprint_of
from promptreview.formats.documents import Body, Json, LanedText
from promptreview.hashing import sha256

T = TypeVar("T")
Span = tuple[int, int]

# What `with_tokens_hashed` writes.
HASHED = r"<sha256:[0-9a-f]{12}>"
_TOKEN = re.compile(r"[\w+/.%~-]{16,}=*", re.ASCII)


def blank_spans(text: str, spans: Iterable[Span], mark: Callable[[str], str]) -> str:
    """Puts `mark(stretch)` in the place of each stretch."""
    pieces, kept_from = [], 0
    for start, end in joined_spans(spans):
        pieces += [text[kept_from:start], mark(text[start:end])]
        kept_from = end
    return "".join(pieces) + text[kept_from:]


def blank_text(text: str, values: Iterable[str], mark: Callable[[str], str]) -> str:
    """Blanks each value, in each form in which a text may hold it."""
    present = [form for value in values for form in _forms(value) if form in text]
    spans = [match.span() for form in present for match in re.finditer(re.escape(form), text)]
    return blank_spans(text, spans, mark) if spans else text


def joined_spans(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def in_base64(value: str) -> Iterator[str]:
    """The characters that depend on it alone, at each of the three offsets that it can have."""
    data = value.encode("utf-8", "surrogatepass")
    for offset in range(3):
        encoded = base64.b64encode(bytes(offset) + data).decode()
        yield encoded[-(-offset * 4 // 3) : (offset + len(data)) * 4 // 3]


def with_tokens_hashed(text: str) -> str:
    """For an unknown header. A token there may be a route or a credential: a hash suits both."""
    tokens = filter(looks.looks_generated, _TOKEN.findall(text))
    return blank_text(text, tokens, lambda token: f"<sha256:{fingerprint_of(token)}>")


def blank(value: T, secrets: list[Secret]) -> T:
    """A copy with each secret starred out. Lengths stay, so offsets do too."""

    def starred(text: str) -> str:
        return blank_text(text, (each.value for each in secrets), lambda form: "*" * len(form))

    def across_events(events: list[Json]) -> list[Json]:
        events = deepcopy(events)
        for run in streamed.runs_of(events):
            text, end = starred(streamed.joined(run)), 0
            for piece in run:
                start, end = end, end + len(piece.text)
                piece.holder[piece.key] = text[start:end]
        return events

    def walk(item: Any) -> Any:
        if isinstance(item, LanedText):
            return LanedText.of([span._replace(text=walk(span.text)) for span in item.spans])
        if isinstance(item, str):
            return starred(item)
        if isinstance(item, list | tuple):
            return type(item)(map(walk, item))
        if isinstance(item, dict):
            return {walk(key): walk(each) for key, each in item.items()}
        if isinstance(item, Body) and isinstance(item.value, list):
            item = replace(item, value=across_events(item.value))
        if is_dataclass(item) and not isinstance(item, type):
            return replace(item, **{f.name: walk(getattr(item, f.name)) for f in fields(item)})
        return item

    blanked: T = walk(value) if secrets else value
    return blanked


def blank_file(text: str, data: bytes, secrets: list[Secret]) -> str:
    """A file's text. It is left out if a secret stands there in a form that stars would miss."""
    if secrets and (name := sha256(data)) in {each.scattered_in for each in secrets}:
        return f"(not shown as text: it holds a secret in pieces or encoded, sha256 {name})"
    return blank(text, secrets)


@lru_cache(maxsize=4096)
def _forms(value: str) -> set[str]:
    """The value as it is, as links and JSON have it, and in base64."""
    data = value.encode("utf-8", "surrogatepass")
    # What follows a token in a text may be no part of it.
    token = re.match(looks.RANDOM, looks.without_scheme(value))
    forms = {
        *(unquote(value), unquote(unquote(value)), quote(data), quote(data, safe="")),
        *(json.dumps(value)[1:-1], token[0] if token else ""),
        *in_base64(value),
    }
    return {value, *(form for form in forms if len(form) >= looks.SHORTEST)}
