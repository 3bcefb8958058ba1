"""YAML as plain data.

Values are built here from libyaml's events, not by PyYAML's loader. That way no tag can run
code, nesting and aliases are counted before they cost anything, and it takes half the time.
"""

import base64
import re
from functools import lru_cache
from typing import Any

import yaml

from promptreview import limits
from promptreview.charsets import to_text
from promptreview.errors import FormatError, LimitError
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import TOO_DEEP, TOO_MANY, compact

_FastParser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_scalars: Any = yaml.SafeLoader("")
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(e[-+][0-9]+)?").fullmatch
_ESCAPED_SURROGATE = re.compile(r"\\(u|U0000)[dD][89a-fA-F]")
_LONGEST_NUMBER = 64
_CHARACTERS_PER_VALUE = 64


def loads_with_comments(text: str) -> tuple[Json, list[str]]:
    """The stream's one document, or a list if it has several; and its comments."""
    try:
        try:
            return _Builder(_FastParser(text), text).stream()
        except yaml.scanner.ScannerError:
            # libyaml refuses escaped surrogate pairs, which PyYAML's own emitter can write.
            if not _ESCAPED_SURROGATE.search(text):
                raise
            return _Builder(yaml.SafeLoader(text), text).stream()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        # libyaml reads ahead, so it can reach its own limit of depth before we reach ours.
        if error.problem_mark and _open_brackets(text[: error.problem_mark.index]) > limits.NESTING:
            raise LimitError(TOO_DEEP, line) from None
        raise FormatError(f"not YAML: {error.problem}", line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise FormatError(f"not YAML: {error.reason}", line) from None
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise FormatError("not YAML: a byte that is not UTF-8", line) from None
    except (ValueError, OverflowError) as error:
        raise FormatError(f"not YAML: {error}") from None


def _open_brackets(text: str) -> int:
    return text.count("[") + text.count("{") - text.count("]") - text.count("}")


class _Comments:
    """The parser drops comments. They start at each # that it does not put into a scalar."""

    def __init__(self, parser: Any, text: str) -> None:
        self._parser, self._text = parser, text
        self._hash = text.find("#")
        self.found: list[str] = []

    def next_event(self) -> Any:
        event = self._parser.get_event()
        kind = type(event)
        if 0 <= self._hash < event.end_mark.index:
            if kind is yaml.ScalarEvent:
                start = event.start_mark.index
                # The line that opens a block of text may end in a comment.
                self._collect(self._line_end(start) if event.style in ("|", ">") else start)
                self._hash = self._text.find("#", event.end_mark.index)
            elif kind is yaml.StreamEndEvent:
                self._collect(len(self._text))
        return event

    def _collect(self, before: int) -> None:
        while 0 <= self._hash < before:
            end = self._line_end(self._hash)
            self.found.append(self._text[self._hash : end].rstrip())
            self._hash = self._text.find("#", end)

    def _line_end(self, start: int) -> int:
        end = self._text.find("\n", start)
        return len(self._text) if end < 0 else end


class _Builder:
    def __init__(self, parser: Any, text: str) -> None:
        self._comments = _Comments(parser, text)
        self._next = self._comments.next_event if "#" in text else parser.get_event
        self._anchors: dict[str, tuple[Json, int, int]] = {}
        self._values = self._aliased = 0

    def stream(self) -> tuple[Json, list[str]]:
        documents = []
        while type(event := self._next()) is not yaml.StreamEndEvent:
            if isinstance(event, yaml.NodeEvent):
                documents.append(self._value(event, 0))
        return documents[0] if len(documents) == 1 else documents or None, self._comments.found

    def _value(self, event: Any, depth: int) -> Json:
        kind = type(event)
        self._values += 1
        if self._values > limits.VALUES:
            raise LimitError(TOO_MANY, _line(event))

        if kind is yaml.ScalarEvent:
            value = _scalar(event)
        elif kind is yaml.AliasEvent:
            return self._alias(event, depth)
        elif depth >= limits.NESTING:
            raise LimitError(TOO_DEEP, _line(event))
        elif kind is yaml.MappingStartEvent:
            value = self._mapping(depth + 1)
        else:
            value = self._sequence(event.tag, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, *_weight_and_height(value))
        return value

    def _mapping(self, depth: int) -> dict[str, Json]:
        mapping: dict[str, Json] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            plain_key = type(event) is yaml.ScalarEvent and not event.anchor and not event.tag
            key = event.value if plain_key else _as_key(self._value(event, depth))
            value = self._value(self._next(), depth)
            if key == "<<" and isinstance(value, dict):
                mapping = value | mapping
            else:
                mapping[key] = value
        return mapping

    def _sequence(self, tag: str | None, depth: int) -> Json:
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth))
        # `!!python/object/apply:istr [Accept]` stands for its one argument.
        return items[0] if tag and "python/object" in tag and len(items) == 1 else items

    def _alias(self, event: Any, depth: int) -> Json:
        if event.anchor not in self._anchors:
            raise FormatError(f"the alias *{event.anchor} has no finished anchor", _line(event))
        value, weight, height = self._anchors[event.anchor]
        self._aliased += weight
        if self._aliased > limits.ALIASED_VALUES:
            cause = f"aliases expand to more than {limits.ALIASED_VALUES:,} values"
            raise LimitError(cause, _line(event))
        if depth + height > limits.NESTING:
            raise LimitError(TOO_DEEP, _line(event))
        return value


def _scalar(event: Any) -> Json:
    text, tag = event.value, event.tag
    if tag is None:
        if not event.implicit[0] or len(text) > _LONGEST_NUMBER:
            return text
        # An embedding is thousands of these, none of which is worth caching.
        return float(text) if _DECIMAL(text) else _resolve(text)
    if tag.endswith(("binary", "python/bytes")):
        try:
            return base64.b64decode(text)
        except ValueError as error:
            raise FormatError(f"broken base64: {error}", _line(event)) from None
    if tag.endswith(("python/none", "python/long")) or tag in _TYPED:
        return _resolve(text[:_LONGEST_NUMBER])
    return text


@lru_cache(maxsize=4096)
def _resolve(text: str) -> Json:
    tag = _scalars.resolve(yaml.ScalarNode, text, (True, False))
    if tag not in _TYPED:
        return text
    try:
        return _scalars.yaml_constructors[tag](_scalars, yaml.ScalarNode(tag, text))
    except ValueError:
        return text


def _as_key(value: Json) -> str:
    if isinstance(value, bytes):
        return to_text(value, "latin-1", "replace")
    return value if isinstance(value, str) else compact(value)


def _weight_and_height(value: Json) -> tuple[int, int]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        measures = [_weight_and_height(item) for item in value] or [(0, 0)]
        return 1 + sum(weight for weight, _ in measures), 1 + max(height for _, height in measures)
    return 1 + (len(value) // _CHARACTERS_PER_VALUE if isinstance(value, str | bytes) else 0), 0


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
