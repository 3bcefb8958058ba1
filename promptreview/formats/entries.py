"""Files of named snapshots, read entry by entry: syrupy, Jest, Vitest, insta and JSON objects."""

import ast
import re
from contextlib import suppress

from promptreview.formats.documents import Json, Prompt

_AMBER_START = re.compile(r"(# serializer version: .*\n)?# name: ")
_AMBER_ENTRY = re.compile(r"^# name: ([^\n]*)\n(.*?)\n?^# ---$", re.MULTILINE | re.DOTALL)
_AMBER_STRING = re.compile(r"'''\n(.*)\n'''", re.DOTALL)
# Markdown's front matter looks alike, and is part of a prompt. So only insta's own keys count.
_INSTA_KEY = (
    "source|assertion_line|expression|description|info|input_file|snapshot_kind|created|creator"
)
_INSTA_HEADER = re.compile(
    r"---\r?\n(?=(?:.*\n){0,3}?(?:source: .*\.rs\W|expression: ))"
    rf"(?:(?:{_INSTA_KEY}):.*\n(?:(?: .*|\r?)\n)*+)++---(?:\r?\n|\Z)"
)
# What a test put into that header, unlike the rest, which says where the test is.
_INSTA_METADATA = re.compile(r"^(description|info):(.*\n(?:(?: .*|\r?)\n)*+)", re.MULTILINE)
# Deno has a first line of its own, and Node's test runner has none.
_JEST_START = re.compile(r"// \w+ Snapshot v\d+.*\n|export const snapshot = \{\};\n|(?=exports\[`)")
_JEST_LITERAL = r"`((?:[^`\\]++|\\.)*+)`"
_JEST_ENTRY = re.compile(
    rf"^(?:exports|snapshot)\[{_JEST_LITERAL}\] = {_JEST_LITERAL};$", re.M | re.DOTALL
)
_AMBER_LINE = re.compile(r"""(['"])(?:(?!\1)[^\\\n]|\\.)*+\1""")
# How a value that is no string is printed on one line: 5, None, [], Map {}, Decimal('1'), /a+/.
_NO_STRING = re.compile(
    r"-?(\d\S*|Infinity|inf)|true|false|null|undefined|NaN|True|False|None|nan"
    r"|(\w+ )?(\{\}|\[\])|\[[A-Z].*\]|[\w.]*(\(.*\)|<.*>)|/.*/[a-z]*|b'.*'"
)


def read(text: str) -> Prompt | None:
    if insta := _INSTA_HEADER.match(text):
        written = _INSTA_METADATA.findall(insta[0])
        metadata = {key: value.replace("\r\n", "\n").strip() for key, value in written}
        rest = _INSTA_METADATA.sub("", insta[0])
        return Prompt({"text": text[insta.end() :]}, kind="text", header=rest, unread=metadata)
    if not text.startswith(("# ", "// ", "export")):
        return None
    # A checkout on Windows changes every line end; a lone CRLF is part of a value.
    if text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n", "\n")
    if header := _AMBER_START.match(text):
        head, pattern, parse = header[1] or "", _AMBER_ENTRY, _amber
    elif header := _JEST_START.match(text):
        head, pattern, parse = header[0], _JEST_ENTRY, _jest
    else:
        return None
    body = text.removeprefix(head)
    found = pattern.findall(body)
    outputs = dict(parse(name, value) for name, value in found)
    # Whatever is not a well-formed entry would go unseen; a plain text diff shows it.
    if len(outputs) != len(found) or pattern.sub("", body).strip():
        return None
    return Prompt(outputs, header=head)


def from_json(value: Json) -> Prompt | None:
    return Prompt(value, kind="text") if isinstance(value, dict) else None


def _amber(name: str, body: str) -> tuple[str, str]:
    value = re.sub(r"(?m)^  ", "", body)
    if string := _AMBER_STRING.fullmatch(value):
        value = string[1]
    elif _AMBER_LINE.fullmatch(value):
        with suppress(ValueError, SyntaxError):
            value = _unless_ambiguous(ast.literal_eval(value), quoted=value)
    return name, value


def _jest(name: str, body: str) -> tuple[str, str]:
    name, value = (re.sub(r"\\([`\\$])", r"\1", literal) for literal in (name, body))
    if value.startswith("\n") and value.endswith("\n"):
        value = value[1:-1]
    if len(value) > 1 and value[0] == value[-1] == '"':
        value = _unless_ambiguous(value[1:-1], quoted=value)
    return name, value


def _unless_ambiguous(text: str, *, quoted: str) -> str:
    """Keeps the quotes of a string such as "5", so that a change to the number 5 is seen."""
    return quoted if _NO_STRING.fullmatch(text) else text
