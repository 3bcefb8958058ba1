"""Credentials in plain text, whatever its syntax: JSON, escaped JSON, YAML, a link or a repr."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.credentials import cookies, looks, names
from promptreview.credentials.names import Tells

_STEMS = [stem.encode() for stem in names.STEMS]
_NAME = re.compile(r"[\w-]*+", re.ASCII)
# The end of an escape such as \n, or the dashes of an option.
_NO_PART_OF_NAME = re.compile(r"(?<=\\)(?:[nrt]|u[0-9a-f]{4})|-*")
_ENDS_A_NAME = "\\\"':=>, \r\n"
_QUOTE = r"""[\\"']{0,4}"""
_GAP = r"(?>\s|\\{1,2}[nr]){0,60}+"
_IS = rf"{_QUOTE} ?(?:=>|[:=])"
# Up to a space, a closing quote, a closing tag or an escaped line break.
_SIGN = r"""[^\s\0\\"'<]|<(?!/|br)|\\{0,8}+["'](?=[\w!#$%&*@^])|\\{1,8}+(?![nrt"'\s\\])"""
_WORD = rf"(?>[\w.+/%-]++|{_SIGN}){{1,60}}+"
_BARE_VALUE = rf"(?P<value>(?![,;)\]}}]){_WORD})"
_VALUE = rf"(?:{_GAP}[-\[])?{_GAP}{_QUOTE}`?(?:(?:bearer|basic|token) )?{_BARE_VALUE}"
_TOKEN = re.compile(looks.RANDOM)
# Where a value without quotes ends: at the next setting, or at the signs that close a sentence.
_UNQUOTED_END = re.compile(
    r"(?:[&;,]|\\{1,8}u0026)(?:amp;)?[A-Za-z][A-Za-z_]{2,30}[=:]|[.,;:)\]}`]{0,9}$"
)
_AFTER_NAME = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # api_key: VALUE
        _IS + _VALUE,
        # api_key: {equalTo: VALUE}
        rf"{_IS}(?:(?:{_GAP}[-\[])?{_GAP}\{{|{_GAP}-|[\r\n]){_GAP}"
        rf"{_QUOTE}(?P<key>\w{{1,30}}){_IS}{_VALUE}",
        # {name: api_key, value: VALUE}
        rf"{_QUOTE},?{_GAP}{_QUOTE}values?{_IS}{_VALUE}",
        # ["authorization", "Bearer VALUE"]
        rf"{_QUOTE},?(?:{_GAP}-)?{_GAP}{_QUOTE}(?:bearer|basic) {_BARE_VALUE}",
    )
)
# These need something before the name too: ["x-api-key", "VALUE"], <password>VALUE, --token VALUE.
_AROUND_NAME = (
    (
        re.compile(rf"\[{_GAP}{_QUOTE}\Z"),
        re.compile(rf"{_QUOTE},{_GAP}{_QUOTE}{_BARE_VALUE}{_QUOTE}{_GAP}\]"),
    ),
    (re.compile(r"<\Z"), re.compile(rf">{_BARE_VALUE}</")),
    (re.compile(r" --\Z"), re.compile(rf" (?!-){_QUOTE}{_BARE_VALUE}")),
)
# {value: VALUE, name: api_key}
_BEFORE_NAME = re.compile(
    rf"(?i)value{_IS}{_VALUE}{_QUOTE},?{_GAP}{_QUOTE}(?:name|key){_IS} ?{_QUOTE}[\w-]+\Z"
)
_IN_ARN = re.compile(r"arn:[\w:-]*\Z")
_LONGEST_PAIR = 1000
_STARTS_A_PARAMETER = ("?", "&", "amp;", "\\u0026")
_PARAMETER_VALUE = re.compile(rf"=({looks.RANDOM})")
_LINK_BEFORE = re.compile(r"""(?<![^\s"'<>])[^\s"'<>]*+\Z""")
_LINK_AFTER = re.compile(r"""[^\s"'<>]{0,1000}""")
_LOGIN = re.compile(
    r"""://[^\s/:@"'<>\\]{0,200}:(?!\d+[?#])"""
    r"""((?:[^\s\0/@"'<>\\]|\\+u00){1,200}(?:@[^\s\0/@"'<>\\?#,]{1,100}){0,3})@\w"""
)
# A link inside a link has its =, : and / percent-encoded, and % too if it lies deeper.
_ENCODED_SIGN = re.compile(r"%(?:25){0,3}(?:3[ADad]|2[Ff])")
_ENCODED_RUN = re.compile(r"[\w%.~+*!-]*+", re.ASCII)
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4}))?")
_CHARACTER = re.compile(r"%(?:25)*([0-7][0-9A-Fa-f])|.")


class Found(NamedTuple):
    what: str
    start: int
    value: str


def keys_in(text: str) -> Iterator[Found]:
    """Credentials that are known by their form."""
    return (Found(what, match.start(), match[0]) for what, match in looks.known_keys(text))


def named_in(text: str) -> list[Found]:
    """Credentials that are known by a name beside them, or by their place in a link."""
    found = list(_plainly_named_in(text))
    return found + [
        each for each in encoded_in(text) if not any(each.value in known.value for known in found)
    ]


def _plainly_named_in(text: str) -> Iterator[Found]:
    cookies_end = 0
    for start, end in _names_in(text):
        if not names.of_parameter(name := text[start:end]):
            continue
        if not names.is_cookie(name):
            yield from _at_name(text, start, end)
        elif start >= cookies_end:
            cookies_end = cookies.end_of_value(text, end, _column(text, start))
            yield from (Found("a cookie", *each) for each in cookies.within(text, end, cookies_end))
    yield from (Found("a cookie", *each) for each in cookies.unnamed(text))
    for login in _LOGIN.finditer(text) if "@" in text else ():
        if not looks.is_placeholder(login[1]):
            yield Found("a password", login.start(1), login[1])


def encoded_in(text: str) -> Iterator[Found]:
    """Credentials in percent-encoded stretches. Each is given as the text spells it."""
    end = 0
    while sign := _ENCODED_SIGN.search(text, end):
        before = text[max(end, sign.start() - _LONGEST_PAIR) : sign.start()]
        start = sign.start() - _length_of(_ENCODED_RUN, before[::-1])
        end = sign.start() + _length_of(_ENCODED_RUN, text, sign.start())
        spelled = list(_CHARACTER.finditer(text, start, end))
        plain = "".join(chr(int(each[1], 16)) if each[1] else each[0] for each in spelled)
        for found in (*keys_in(plain), *_plainly_named_in(plain)):
            first, last = spelled[found.start], spelled[found.start + len(found.value) - 1]
            yield Found(found.what, first.start(), text[first.start() : last.end()])


def unescaped(value: str) -> str:
    """Without JSON's backslashes, however deep it is nested."""
    return _ESCAPE.sub(lambda each: chr(int(each[1], 16)) if each[1] else "", value)


def _length_of(run: re.Pattern[str], text: str, start: int = 0) -> int:
    match = run.match(text, start)
    return len(match[0]) if match else 0


def _names_in(text: str) -> list[tuple[int, int]]:
    """Looking for stems is far faster than a pattern, and most of a cassette is base64."""
    # One byte a character, so that offsets hold for the text too.
    lowered = text.encode("ascii", "replace").lower()
    spans = set()
    for stem in _STEMS:
        end = 0
        while (at := lowered.find(stem, end)) >= 0:
            end = at + _length_of(_NAME, text, at)
            if end - at < names.LONGEST and text[end : end + 1] in _ENDS_A_NAME:
                start = at - _length_of(_NAME, text[max(0, at - names.LONGEST) : at][::-1])
                spans.add((start + _length_of(_NO_PART_OF_NAME, text, start), end))
    return sorted(spans)


def _at_name(text: str, start: int, end: int) -> Iterator[Found]:
    name = text[start:end]
    before = text[max(0, start - names.LONGEST) : start]
    value = _PARAMETER_VALUE.match(text, end) if before.endswith(_STARTS_A_PARAMETER) else None
    if value and _is_link_secret(text, end, name, value[1]):
        yield Found("a credential in a link", value.start(1), value[1])
    elif names.of_field(name) and not _IN_ARN.search(before):
        for match in _values_beside(text, before, end):
            if _is_below(text, name, start, match) and (found := _credential(name, match)):
                yield Found("a credential", match.start("value"), found)


def _values_beside(text: str, before: str, end: int) -> Iterator[re.Match[str]]:
    yield from (match for pattern in _AFTER_NAME if (match := pattern.match(text, end)))
    for opening, rest in _AROUND_NAME:
        if (match := rest.match(text, end)) and opening.search(before):
            yield match
    earlier = text.rfind("value", max(0, end - _LONGEST_PAIR), end)
    # `value` must be the mapping's first key. Otherwise it belongs to an earlier name.
    if (
        earlier >= 0
        and (match := _BEFORE_NAME.match(text, earlier, end))
        and text[max(0, earlier - 60) : earlier].rstrip("\\\"' \r\n").endswith(("{", "-"))
    ):
        yield match


def _credential(name: str, match: re.Match[str]) -> str:
    """The whole value if it looks like a credential, or else a token that it starts with."""
    value, lead = match["value"], match.string[match.start() : match.start("value")]
    token = value[: _length_of(_TOKEN, value)]
    if not lead.endswith(("'", '"')):
        # After an empty value, the next line is another setting.
        is_next_line = re.search(r"(\n|\\n)\s*\Z", lead)
        value = "" if is_next_line else _UNQUOTED_END.split(value, maxsplit=1)[0]
    if len(value) > len(token) and looks.is_credential(name, unescaped(value)):
        return value
    is_code = looks.is_code(value) and names.of_field(name) is not Tells.SURELY
    return token if not is_code and looks.is_credential(name, token) else ""


def _is_below(text: str, name: str, name_start: int, match: re.Match[str]) -> bool:
    """If a key comes between a name and the value: does it belong to that name?"""
    if "key" not in match.re.groupindex:
        return True
    if not names.holds_the_value(name, match["key"]):
        return False
    is_bracketed = "{" in text[match.start() : match.start("key")]
    return is_bracketed or _column(text, match.start("key")) > _column(text, name_start)


def _column(text: str, at: int) -> int:
    return len(text[max(0, at - 200) : at].rpartition("\n")[2])


def _is_link_secret(text: str, end: int, name: str, value: str) -> bool:
    # A password that goes on with signs is read as it is outside a link.
    goes_on = names.is_password(name) and text.startswith(tuple("!#$*@^~"), end + 1 + len(value))
    if goes_on or looks.is_placeholder(value):
        return False
    if name.lower() != "sig":
        return names.of_parameter(name) is Tells.SURELY or not looks.is_choice(value)
    # Many sites use `sig`. Only Azure's, known by `sv` or `se`, gives access to a file. With
    # `skoid` it expires within a week, and OpenAI returns such a link for every image, so that one
    # passes.
    pieces = _LINK_BEFORE.search(text[max(0, end - 1000) : end]), _LINK_AFTER.match(text, end)
    link = "".join(piece[0] for piece in pieces if piece)
    return re.search(r"(?:[?&;]|u0026)s[ve]=", link) is not None and "skoid=" not in link
