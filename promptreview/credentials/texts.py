"""Credentials in plain text, whatever its syntax: JSON, escaped JSON, YAML, a link or a repr."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.credentials import choices, looks

# Every name of a credential ends in one of these. Looking for them first is far faster than a
# pattern, and most of a cassette is base64.
_NAME_ENDS = (b"key", b"token", b"secret", b"password", b"authorization", b"sig", b"signature")
_LONGEST_NAME = 60
_WORD_BEFORE = re.compile(r"(?<![\w-])[\w-]++\Z", re.ASCII)
_NAME = re.compile(
    r"(?i)(api[-_]?key|authorization|password|subscription-key|(client|api)[-_]?secret"
    r"|(access|auth|bearer|refresh|session|security|private|api|\bid)[-_]?token"
    r"|secret[-_]?(access[-_]?)?key)\Z"
)
_QUOTE = r"""[\\"']{0,4}"""
_GAP = r"(?:\s|\\{1,2}[nr]){0,60}+"
_IS = rf"{_QUOTE} ?(?:=>|[:=])"
_VALUE = rf"(?:{_GAP}[-\[])?{_GAP}{_QUOTE}(?:(?:bearer|basic|token) )?(?P<value>{looks.RANDOM})"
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
        rf"{_QUOTE},?(?:{_GAP}-)?{_GAP}{_QUOTE}(?:bearer|basic) (?P<value>{looks.RANDOM})",
    )
)
# ["x-api-key", "VALUE"]. Without a scheme, only the brackets show that the two belong together.
_REST_OF_PAIR = re.compile(rf"{_QUOTE},{_GAP}{_QUOTE}(?P<value>{looks.RANDOM}){_QUOTE}{_GAP}\]")
_START_OF_PAIR = re.compile(rf"\[{_GAP}{_QUOTE}[\w-]++\Z")
# {value: VALUE, name: api_key}
_BEFORE_NAME = re.compile(
    rf"(?i)value{_IS}{_VALUE}{_QUOTE},?{_GAP}{_QUOTE}(?:name|key){_IS} ?{_QUOTE}[\w-]+\Z"
)
_LONGEST_PAIR = 1000
_PARAMETER = re.compile(r"(?i)(?:[?&]|amp;|\\u0026)([\w-]++)\Z")
_PARAMETER_VALUE = re.compile(rf"=({looks.RANDOM})")
_LINK_BEFORE = re.compile(r"""(?<![^\s"'<>])[^\s"'<>]*+\Z""")
_LINK_AFTER = re.compile(r"""[^\s"'<>]{0,1000}""")
_LOGIN = re.compile(r"""://[^\s/:@"'<>\\]{0,200}:([^\s/@"'<>\\?#]{1,200})@\w""")


class Found(NamedTuple):
    what: str
    start: int
    value: str


def keys_in(text: str) -> Iterator[Found]:
    """Credentials that are known by their form."""
    return (Found(what, match.start(), match[0]) for what, match in looks.known_keys(text))


def named_in(text: str) -> Iterator[Found]:
    """Credentials that are known by a name beside them, or by their place in a link."""
    # One byte a character, so that offsets hold for the text too.
    lowered = text.encode("ascii", "replace").lower()
    for word in _NAME_ENDS:
        end = 0
        while (start := lowered.find(word, end)) >= 0:
            end = start + len(word)
            if not lowered[end : end + 1].isalnum():
                yield from _at_name(text, end)
    for login in _LOGIN.finditer(text) if "@" in text else ():
        if not looks.is_placeholder(login[1]):
            yield Found("a password", login.start(1), login[1])


def _at_name(text: str, end: int) -> Iterator[Found]:
    """The value is looked for first, because that fails fastest."""
    before = text[max(0, end - _LONGEST_NAME) : end]
    value = _PARAMETER_VALUE.match(text, end)
    if (
        value
        and not looks.is_placeholder(value[1])
        and _is_link_secret(text, end, before, value[1])
    ):
        yield Found("a credential in a link", value.start(1), value[1])
        return
    matches = [match for pattern in _AFTER_NAME if (match := pattern.match(text, end))]
    if (match := _REST_OF_PAIR.match(text, end)) and _START_OF_PAIR.search(before):
        matches.append(match)
    earlier = text.rfind("value", max(0, end - _LONGEST_PAIR), end)
    if earlier >= 0 and (match := _BEFORE_NAME.match(text, earlier, end)):
        # `value` must be the mapping's first key. Otherwise it belongs to an earlier name.
        opening = text[max(0, earlier - _LONGEST_NAME) : earlier].rstrip("\\\"' \r\n")
        matches += [match] if opening.endswith(("{", "-")) else []
    if matches and (_NAME.search(before) or looks.is_secret_variable(before)):
        word = _WORD_BEFORE.search(before)
        start = end - len(word[0] if word else "")
        for match in matches:
            if not looks.is_placeholder(match["value"]) and _is_below(text, start, match):
                yield Found("a credential", match.start("value"), match["value"])


def _is_below(text: str, name_start: int, match: re.Match[str]) -> bool:
    """If a key comes between a name and the value: does it belong to that name?"""
    if "key" not in match.re.groupindex:
        return True
    if not looks.may_hold_the_value(match["key"]):
        return False
    is_bracketed = "{" in text[match.start() : match.start("key")]
    return is_bracketed or _column(text, match.start("key")) > _column(text, name_start)


def _column(text: str, at: int) -> int:
    return len(text[max(0, at - 200) : at].rpartition("\n")[2])


def _is_link_secret(text: str, end: int, before: str, value: str) -> bool:
    parameter = _PARAMETER.search(before)
    name = parameter[1].lower() if parameter else ""
    if name != "sig":
        return looks.is_credential_name(name) or (
            name in looks.LINK_PARAMETERS and not choices.is_worded(value)
        )
    # Many sites use `sig`. Only Azure's, known by `sv` or `se`, gives access to a file. With
    # `skoid` it expires within a week, and OpenAI returns such a link for every image, so that one
    # passes.
    pieces = _LINK_BEFORE.search(text[max(0, end - 1000) : end]), _LINK_AFTER.match(text, end)
    link = "".join(piece[0] for piece in pieces if piece)
    return re.search(r"(?:[?&;]|u0026)s[ve]=", link) is not None and "skoid=" not in link
