"""Finding credentials in a fixture, and keeping them out of everything that is printed."""

from collections.abc import Iterator
from dataclasses import is_dataclass, replace

from promptreview import formats
from promptreview.charsets import to_text
from promptreview.config import Settings
from promptreview.credentials import streamed, texts
from promptreview.credentials.blanking import blank, blank_file, blank_text
from promptreview.credentials.looks import known_keys
from promptreview.credentials.places import in_address_and_headers, in_document, in_value
from promptreview.credentials.secret import Secret
from promptreview.credentials.shortening import shortened, was_read_whole
from promptreview.errors import FormatError
from promptreview.formats.documents import Document
from promptreview.hashing import sha256
from promptreview.paths import glob_pattern

__all__ = [
    "Secret",
    "blank",
    "blank_file",
    "blank_text",
    "find",
    "find_in_bytes",
    "in_address_and_headers",
    "in_value",
    "known_keys",
]


def find(path: str, data: bytes, document: Document, settings: Settings) -> list[Secret]:
    """Each distinct credential that the settings do not waive, by fingerprint or by path."""
    if glob_pattern(settings.allow_secrets).fullmatch(path):
        return []
    text = _text_of(data)
    parsed = list(in_document(document))
    # A file may wrap or escape a value, so the raw text can hold a known one in another spelling.
    known = "\0".join(texts.unescaped(each.value) for each in parsed)
    loose = [
        each
        for each in _in_file(text, document)
        if each.is_split or texts.unescaped(each.value) not in known
    ]
    distinct: dict[str, Secret] = {}
    for secret in (*parsed, *loose):
        first = distinct.setdefault(secret.value, secret)
        distinct[secret.value] = replace(first, is_split=first.is_split or secret.is_split)
    allowed = settings.allow_secrets
    # What is found inside a waived value was waived with it.
    waived = "\0".join(each.value for each in distinct.values() if each.fingerprint in allowed)
    found = [
        each
        for each in distinct.values()
        if each.value not in waived and not each.is_waived(allowed)
    ]
    if not found:
        return []
    values = "\0".join(_strings(document))
    return [
        replace(each, scattered_in=sha256(data))
        if each.is_split or text.count(each.value) < values.count(each.value)
        else each
        for each in found
    ]


def find_in_bytes(path: str, data: bytes, settings: Settings) -> list[Secret]:
    """As `find`, but quicker: it first searches a copy without images and embeddings."""
    short = shortened(data)
    if len(short) < len(data):
        # Trust the short copy only if it is clean and still parses, which httprr's does not.
        document = formats.read(short, path)
        if was_read_whole(document) and not find(path, short, document, settings):
            return []
    return find(path, data, formats.read(data, path), settings)


def _text_of(data: bytes) -> str:
    try:
        return formats.text_of(data)
    except FormatError:
        return to_text(data, errors="replace")


def _strings(item: object) -> Iterator[str]:
    if isinstance(item, str):
        yield item
    elif is_dataclass(item):
        yield from _strings(vars(item))
    elif isinstance(item, dict | list | tuple):
        for each in item.values() if isinstance(item, dict) else item:
            yield from _strings(each)


def _in_file(text: str, document: Document) -> Iterator[Secret]:
    found = list(texts.keys_in(text))
    if not was_read_whole(document):
        found += texts.named_in(text)
        joined = streamed.joined_in_text(text)
        for each in (*texts.keys_in(joined), *texts.named_in(joined)):
            if each.value not in text:
                yield Secret("its stream", each.what, each.value, is_split=True)
    for each in found:
        line = text.count("\n", 0, each.start) + 1
        yield Secret(f"line {line}", each.what, each.value)
