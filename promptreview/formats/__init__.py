"""Bytes in, a plain document out. The content decides the format, not the file's name."""

import codecs
import re
from dataclasses import replace

from promptreview.charsets import to_text
from promptreview.errors import FormatError, LimitError
from promptreview.formats import (
    answers,
    calls,
    captured,
    cassettes,
    entries,
    jsontext,
    prompt,
    yamltext,
)
from promptreview.formats.compression import has_magic, unpack
from promptreview.formats.conflicts import CONFLICTED, first_conflict
from promptreview.formats.documents import Cassette, Document, Json, Prompt, Snapshot, Unreadable
from promptreview.formats.leftovers import COMMENTS
from promptreview.formats.shapes import has_request_inside

_YAML_CASSETTE = re.compile(r"^((http_)?interactions|requests|- request|when):(\s|$)", re.MULTILINE)
# Comments and a version may come before the key that marks a cassette.
_HEAD = 2000
_JSON_START = re.compile(r"\s*[\[{]")
_YAML_NAMES = (".yaml", ".yml")
_CODE_NAME = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|go|rs|rb|java|kt|scala|swift|cs|php|exs?|dart|c|cc|cpp|h|hpp|sh)$"
)
_NOT_DATA = object()


def read(data: bytes, path: str = "") -> Document:
    """Never raises on bad content: a broken file is a document too, so it stays reviewable."""
    try:
        if has_magic(data):
            data = unpack(data)
        if recording := cassettes.read_trace(data) or answers.read_stream(data):
            return recording
        text = _decoded(data)
        name = path.lower().removesuffix(".gz")
        return _recognise(text, name) or _plain_text(text, name)
    except FormatError as error:
        if b"\n>>>>>>>" in data and (line := first_conflict(data)):
            return Unreadable(CONFLICTED, line)
        return Unreadable(error.cause, error.line)


def as_text(text: str) -> Prompt:
    return Prompt({"text": text}, kind="text")


def _plain_text(text: str, name: str) -> Prompt:
    parts = None if name.endswith(_YAML_NAMES) else entries.with_front_matter(text)
    return parts or replace(as_text(text), is_code=_CODE_NAME.search(name) is not None)


def text_of(data: bytes) -> str:
    """A file's text. A byte that is not UTF-8 becomes a lone surrogate, so nothing is lost."""
    return _decoded(unpack(data) if has_magic(data) else data)


def _decoded(data: bytes) -> str:
    try:
        text = to_text(data, errors="surrogateescape")
    except UnicodeDecodeError as error:
        raise FormatError(f"not {error.encoding}: {error.reason} at byte {error.start}") from None
    if "\0" in text[:8000]:
        raise FormatError(f"a binary file of {len(data):,} bytes")
    # Keep a byte-order mark: most programs send it to the model, so adding one is an edit.
    return "\ufeff" + text if data.startswith(codecs.BOM_UTF8) else text


def _recognise(text: str, name: str) -> Document | None:
    text = text.removeprefix("\ufeff")
    if document := entries.read(text) or answers.read_stream(text):
        return document
    named_json = name.endswith((".json", ".har", ".jsonl"))
    named_yaml = name.endswith(_YAML_NAMES)
    value = _NOT_DATA
    if named_json or _JSON_START.match(text):
        value = _parse_json(text, strict=named_json)
    if value is not _NOT_DATA:
        return _from_value(value) or entries.from_json(value)
    if named_yaml or _YAML_CASSETTE.search(text, 0, _HEAD):
        try:
            return _from_yaml(text)
        except FormatError:
            start = _YAML_CASSETTE.match(text.removeprefix("---").lstrip())
            # Prose may well start with "when:".
            if named_yaml or (start and start[1] != "when"):
                raise
    return None


def _parse_json(text: str, *, strict: bool) -> Json:
    try:
        return jsontext.loads_one_or_many(text)
    except FormatError as error:
        if strict or isinstance(error, LimitError):
            raise
        return _NOT_DATA


def _from_yaml(text: str) -> Document | None:
    value, comments = yamltext.loads_with_comments(text)
    document = _from_value(value)
    if document is None and has_request_inside(value):
        outputs = value if isinstance(value, dict) else {"text": value}
        document = Prompt(outputs, kind="text", is_parsed=True)
    if document and comments:
        return replace(document, unread=document.unread | {COMMENTS: comments})
    return document


def _from_value(value: Json) -> Prompt | Cassette | Snapshot | None:
    if own := captured.read(value) or prompt.read(value):
        return own
    # A tool's result may well be an answer, so a list of calls is not searched.
    snapshot = calls.read(value)
    if snapshot and snapshot.calls:
        return snapshot
    return cassettes.read(value) or snapshot
