"""Objects as Jest, Vitest and syrupy print them: one entry a line, indented by two spaces."""

import ast
import json
import re
from contextlib import suppress

from promptreview import limits
from promptreview.errors import FormatError
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import loads_one_or_many

_OPENING = re.compile(r"(?P<type>[\w.]*|\[MockFunction[\w .]*\]) ?(?P<brackets>\([\[{]|[\[{(])")
_KEY = re.compile(r'"(?P<jest>.*?)": |(?P<syrupy>\'.*?\'): |(?P<field>\w+)=')
_PLAIN_TYPES = ("", "Object", "Array", "dict", "list", "tuple")
_CLOSERS = str.maketrans("([{", ")]}")
_CONSTANTS = {"None": None, "True": True, "False": False}


def read_value(text: str) -> Json:
    """The object or array that a text prints, in JSON or otherwise. If none, the text itself."""
    if text.lstrip().startswith(("{", "[")):
        with suppress(FormatError):
            return loads_one_or_many(text)
    if _OPENING.fullmatch(text.lstrip()[:200].partition("\n")[0]):
        reader = _Reader(text.strip().split("\n"))
        with suppress(FormatError):
            value = reader.value(reader.next_line(), "")
            return value if reader.is_done else text
    return text


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self._lines, self._at = lines, 0

    @property
    def is_done(self) -> bool:
        return self._at == len(self._lines)

    def next_line(self) -> str:
        if self.is_done:
            raise FormatError("it ends too early")
        self._at += 1
        return self._lines[self._at - 1]

    def value(self, start: str, indent: str, key_follows: bool = False) -> Json:
        """`start` is the rest of the value's first line."""
        if opening := _OPENING.fullmatch(start):
            return self._container(opening, indent)
        if start.startswith('"') and not self._is_python:
            return self._jest_string(start, indent, key_follows)
        if start == "'''":
            return self._syrupy_string(indent)
        return _one_line(start.removesuffix(","))

    @property
    def _is_python(self) -> bool:
        return "(" in self._lines[0]

    def _container(self, opening: re.Match[str], indent: str) -> Json:
        if len(indent) > limits.NESTING:
            raise FormatError("it is nested too deeply")
        closer, inner = opening["brackets"][::-1].translate(_CLOSERS), indent + "  "
        is_list = "[" in opening["brackets"] or opening["type"] == "tuple"
        items, entries = [], {} if opening["type"] in _PLAIN_TYPES else {"class": opening["type"]}
        while (line := self.next_line()).removesuffix(",") != indent + closer:
            key = None if is_list else _KEY.match(line, len(inner))
            name = key and (key["field"] or key["jest"] or _one_line(key["syrupy"] or "''"))
            if not line.startswith(inner) or not (is_list or key) or name in entries:
                raise FormatError("a line is no entry")
            if key:
                entries[str(name)] = self.value(line[key.end() :], inner, key_follows=True)
            else:
                items.append(self.value(line[len(inner) :], inner))
        return items if is_list else entries

    def _jest_string(self, start: str, indent: str, key_follows: bool) -> str:
        """Jest escapes nothing, so a string ends only where the next entry or a bracket follows."""
        follows = re.compile(
            rf'{indent[2:]}[\]}}],?$|{indent}"[^"]*": '
            if key_follows
            else rf"{indent[2:]}\],?$|{indent}\S"
        )
        lines = [start[1:]]
        while self.is_done or not (
            lines[-1].endswith('",') and follows.match(self._lines[self._at])
        ):
            lines.append(self.next_line())
        return "\n".join(lines)[:-2]

    def _syrupy_string(self, indent: str) -> str:
        lines = []
        while (line := self.next_line()).removesuffix(",") != indent + "'''":
            lines.append(line.removeprefix(indent + "  "))
        return "\n".join(lines)


def _one_line(text: str) -> Json:
    """What is no plain value, such as `undefined` or `Any<String>`, is put in brackets."""
    if text in ("Object {}", "Array []"):
        text = text[-2:]
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if text[:1] in "'\"":
        with suppress(ValueError, SyntaxError):
            return str(ast.literal_eval(text))
    return _CONSTANTS.get(text, f"({text})")
