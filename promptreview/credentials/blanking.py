"""Keeping secrets out of everything that is shown."""

import base64
from copy import deepcopy
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote

from promptreview.credentials import streamed
from promptreview.credentials.secret import Secret
from promptreview.formats.documents import Body, Json, LanedText
from promptreview.hashing import sha256

T = TypeVar("T")


def blank(value: T, secrets: list[Secret]) -> T:
    """A copy with each secret starred out. Lengths stay, so offsets do too."""
    forms = {form for each in secrets for form in _forms(each.value)}
    longest_first = sorted(forms, key=len, reverse=True)

    def starred(text: str) -> str:
        for form in longest_first:
            text = text.replace(form, "*" * len(form))
        return text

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


def _forms(value: str) -> set[str]:
    """The value as it is, URL-decoded, and in base64 at each of the three possible alignments."""
    data = value.encode("utf-8", "surrogatepass")
    aligned = (data[skip : len(data) - (len(data) - skip) % 3] for skip in range(3))
    return {value, unquote(value), *(base64.b64encode(each).decode() for each in aligned)}
