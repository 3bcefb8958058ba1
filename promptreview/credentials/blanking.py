"""Keeping secrets out of everything that is shown or written."""

import base64
import json
import re
from collections.abc import Callable, Iterable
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

# What `with_tokens_hashed` writes.
HASHED = r"<sha256:[0-9a-f]{12}>"
_TOKEN = re.compile(r"[\w+/.%~-]{16,}=*", re.ASCII)


def blank_text(text: str, values: Iterable[str], mark: Callable[[str], str]) -> str:
    """Puts `mark(form)` in the place of each value, in each form in which a text may hold it."""
    present = {form for value in values for form in _forms(value) if form in text}
    # The longer first, since one may be a part of another.
    for form in sorted(present, key=lambda form: (-len(form), form)):
        text = text.replace(form, mark(form))
    return text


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
    """The value as it is, as links and JSON have it, and in base64 at each of three alignments."""
    data = value.encode("utf-8", "surrogatepass")
    aligned = (data[skip : len(data) - (len(data) - skip) % 3] for skip in range(3))
    # What follows a token in a text may be no part of it.
    token = re.match(looks.RANDOM, looks.without_scheme(value))
    forms = {
        *(unquote(value), unquote(unquote(value)), quote(data), quote(data, safe="")),
        *(json.dumps(value)[1:-1], token[0] if token else ""),
        *(base64.b64encode(each).decode() for each in aligned),
    }
    return {value, *(form for form in forms if len(form) >= looks.SHORTEST)}
