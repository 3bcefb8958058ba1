"""Cookies that may sign somebody in: in a header, a mapping, a list, a command or a jar."""

import re
from collections.abc import Iterator

from promptreview.credentials import looks

# Load balancers, bot filters and counters set the first kind. The second are a cookie's attributes.
_HARMLESS = re.compile(
    r"(?i)__cf\w*|_cfuvid|AWSALB\w*|ARRAffinity\w*|acw_tc|guest_id\w*|personalization_id|_ga\w*"
    r"|name|path|domain|url|expires|max-age|samesite|priority"
)
_IN_HEADER = re.compile(r"(?:^|[;,])\s*([^\s;,=]+)=([^;,]*)")
_PAIR = re.compile(
    r"""(?:\\[nrt]|(?<![\w.-]))([\w.-]++)[\\"']*+(?:=|: *)[\\"']*+(?:Bearer )?"""
    r"""([^\s;,\\"'<>{}\[\]()]++)"""
)
# From a name such as `cookie` to its value, also in ["cookie", …] and {name: cookie, value: …}.
_TO_VALUE = re.compile(
    r"""[\\"']*+(?:,?(?>\s|\\+n)*+[\\"']*+values?[\\"']*+:| ?(?:=>|[:=])|,(?=\s*[\\"'])"""
    r"""|(?= [\\"']*[\w.-]+=)|(?=\n *- ))"""
)
_VALUE = re.compile(
    r"""\s*(?:\[[^\]]{0,20000}|\{[^}]{0,20000}"""
    r"""|[\\"']*+(?:=\\*+"|;\s+|\\*+"(?=;)|[^\r\n\0\\"']){0,8000})"""
)
# A line of a jar, as curl and wget write it.
_IN_JAR = re.compile(r"""E(?:\t|\\+t)\d+(?:\t|\\+t)([\w.-]+)(?:\t|\\+t)([^\s\0\\"']+)""")
_IN_COMMAND = re.compile(r"""curl (?:[^\0]{0,2000}? )?-b [\\"']*([\w.-]+=[^\r\n\0\\"']+)""")


def in_header(text: str) -> Iterator[str]:
    for name, value in _IN_HEADER.findall(text):
        if not _HARMLESS.fullmatch(name) and not looks.is_placeholder(value):
            yield value


def end_of_value(text: str, name_end: int, column: int) -> int:
    """Where the cookies end that stand under a name such as `cookie`."""
    if not (lead := _TO_VALUE.match(text, name_end)):
        return name_end
    # In YAML, what is indented below the name.
    block = re.compile(rf"(?:\r?\n(?: {{{column + 1}}}| *- ).*)+")
    return (block.match(text, lead.end()) or _VALUE.match(text, lead.end()) or lead).end()


def unnamed(text: str) -> Iterator[tuple[int, str]]:
    for line in _IN_JAR.finditer(text) if "TRUE" in text or "FALSE" in text else ():
        if _signs_in(line[1], line[2]):
            yield line.start(2), line[2]
    for option in _IN_COMMAND.finditer(text):
        yield from within(text, *option.span(1))


def within(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    alone = text[start:end].strip(" \\\"'").lstrip(":= \\\"'")
    if looks.is_random(alone) and _signs_in("", alone):
        yield text.index(alone, start), alone
        return
    named = ""
    for pair in _PAIR.finditer(text, start, end):
        key, value = pair.groups()
        named = value if key.lower() == "name" else named
        if _signs_in(named if key.lower() == "value" else key, value):
            yield pair.start(2), value


def _signs_in(name: str, value: str) -> bool:
    return (
        not _HARMLESS.fullmatch(name)
        and not looks.is_placeholder(value)
        and not looks.is_choice(value)
        and (looks.is_random(value) or looks.looks_generated(value))
    )
