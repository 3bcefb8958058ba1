"""Files of named snapshots, read entry by entry: syrupy, Jest, go-snaps, insta and the like."""

import ast
import re
from contextlib import suppress

from promptreview.formats.documents import Json, Prompt

_AMBER_START = re.compile(r"(# serializer version: .*\n)?(?=# name: )")
_AMBER_ENTRY = re.compile(r"^# name: ([^\n]*)\n(.*?)\n?^# ---\r?$", re.MULTILINE | re.DOTALL)
_GO_START = re.compile(r"\s*(?=\[(?:Test|Benchmark|Fuzz|Example)[^\n]* - [^\n]*\]\r?\n)")
_GO_ENTRY = re.compile(r"^\[([^\n]* - [^\n]*)\]\r?\n(.*?)\n?^---\r?$", re.MULTILINE | re.DOTALL)
_FRONT_MATTER = re.compile(r"---\r?\n((?>#.*\n)*+[\w.-]+:\s(?:.*\n)*?)---\r?(?:\n|\Z)")
_SETTING = re.compile(r"^([\w.-]+):(?: |(?=\r?$))", re.MULTILINE)
_AMBER_STRING = re.compile(r"'''\n(.*)\n'''", re.DOTALL)
# Markdown's front matter looks alike, and is part of a prompt. So only insta's own keys count.
_INSTA_KEY = (
    "source|assertion_line|expression|description|info|input_file|snapshot_kind|created|creator"
)
_INSTA_HEADER = re.compile(
    r"---\r?\n(?=(?:.*\n){0,3}?(?:source: .*\.rs\W|expression: ))"
    rf"(?>(?:{_INSTA_KEY}):.*\n(?>(?: .*|\r?)\n)*+)++---(?:\r?\n|\Z)"
)
# What a test put into that header, unlike the rest, which says where the test is.
_INSTA_METADATA = re.compile(r"^(description|info):(.*\n(?>(?: .*|\r?)\n)*+)", re.MULTILINE)
# Deno has a first line of its own, and Node's test runner has none.
_JEST_START = re.compile(
    r"// \w+ Snapshot v\d+.*\n|export const snapshot = \{\};\r?\n|(?=exports\[`)"
)
_JEST_LITERAL = r"`((?>[^`\\]++|\\.)*+)`"
_JEST_ENTRY = re.compile(
    rf"^(?:exports|snapshot)\[{_JEST_LITERAL}\] = {_JEST_LITERAL};\r?$", re.M | re.DOTALL
)
_AMBER_LINE = re.compile(r"""(['"])(?>(?!\1)[^\\\n]|\\.)*+\1""")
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
    for start, pattern, parse in (
        (_AMBER_START, _AMBER_ENTRY, _amber),
        (_JEST_START, _JEST_ENTRY, _jest),
        (_GO_START, _GO_ENTRY, _go),
    ):
        if header := start.match(text):
            body = text[header.end() :]
            found = [parse(*_name_and_value(entry)) for entry in pattern.finditer(body)]
            # Whatever is not a well-formed entry would go unseen; a plain text diff shows it.
            if len(dict(found)) == len(found) and not pattern.sub("", body).strip():
                return Prompt(dict(found), header=header[0].lstrip().replace("\r\n", "\n"))
    return None


def from_json(value: Json) -> Prompt | None:
    return Prompt(value, kind="text", is_parsed=True) if isinstance(value, dict) else None


def with_front_matter(text: str) -> Prompt | None:
    """Each setting as it is written, and then the text."""
    front = _FRONT_MATTER.match(text)
    if front is None:
        return None
    comments, *pieces = _SETTING.split(front[1])
    outputs = {"front matter": comments} if comments else {}
    for name, value in zip(pieces[::2], pieces[1::2], strict=True):
        if (place := f"front matter, {name}") in outputs:
            return None
        outputs[place] = value.removesuffix("\n")
    return Prompt(outputs | {"text": text[front.end() :]}, kind="text", is_parsed=True)


def _name_and_value(entry: re.Match[str]) -> tuple[str, str]:
    """A checkout on Windows changes line ends, and a later update only those of some entries.

    So CRLF is part of a value only if the lines around that value do not have it.
    """
    name, value = entry.groups()
    before = entry.string[entry.start() : entry.start(2)]
    if "\r" in before or entry[0].endswith("\r") or value.startswith(("\r\n", "  '''\r")):
        return name.removesuffix("\r"), value.replace("\r\n", "\n").removesuffix("\r")
    return name, value


def _go(name: str, body: str) -> tuple[str, str]:
    return name, re.sub(r"(?m)^/-/-/-/$", "---", body)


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
