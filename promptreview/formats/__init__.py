"""Bytes in, a plain document out. The content decides the format; the name only breaks ties."""

import codecs
import re

from promptreview.errors import FormatError, LimitError
from promptreview.formats import calls, cassettes, entries, jsontext, prompt, yamltext
from promptreview.formats.compression import has_magic, unpack
from promptreview.formats.documents import Document, Json, Prompt, Unreadable

_YAML_CASSETTE = re.compile(r"^((http_)?interactions|requests|- request):(\s|$)", re.MULTILINE)
# Comments and a version may come before the key that gives a cassette away.
_HEAD = 2000
_JSON_START = re.compile(r"\s*[\[{]")
_NOT_DATA = object()


def read(data: bytes, path: str = "") -> Document:
    """Never raises on bad content: a broken file is a document too, so it stays reviewable."""
    try:
        text = decode(data)
        return _recognise(text, path.lower().removesuffix(".gz")) or as_text(text)
    except FormatError as error:
        return Unreadable(error.cause, error.line)


def as_text(text: str) -> Prompt:
    return Prompt({"text": text}, kind="text")


def decode(data: bytes) -> str:
    """A file's text. A byte that is not UTF-8 becomes a lone surrogate, so nothing is lost."""
    if has_magic(data):
        data = unpack(data)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "backslashreplace")
    if b"\0" in data[:8000]:
        raise FormatError(f"a binary file of {len(data):,} bytes")
    return data.decode("utf-8", "surrogateescape")


def _recognise(text: str, name: str) -> Document | None:
    text = text.removeprefix("\ufeff")
    if snapshot := entries.read(text):
        return snapshot
    promised_json = name.endswith((".json", ".har", ".jsonl"))
    promised_yaml = name.endswith((".yaml", ".yml"))
    value = _NOT_DATA
    if promised_json or _JSON_START.match(text):
        value = _parse_json(text, strict=promised_json)
    if value is not _NOT_DATA:
        return _from_value(value) or entries.from_json(value)
    if promised_yaml or _YAML_CASSETTE.search(text, 0, _HEAD):
        try:
            return _from_value(yamltext.loads(text))
        except FormatError:
            if promised_yaml or _YAML_CASSETTE.match(text.removeprefix("---").lstrip()):
                raise
    return None


def _parse_json(text: str, *, strict: bool) -> Json:
    try:
        return jsontext.loads_one_or_many(text)
    except FormatError as error:
        if strict or isinstance(error, LimitError):
            raise
        return _NOT_DATA


def _from_value(value: Json) -> Document | None:
    return prompt.read(value) or cassettes.read(value) or calls.read(value)
