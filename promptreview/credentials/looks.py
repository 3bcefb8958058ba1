"""What a credential, a placeholder and a choice such as `?key=strict` look like."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from promptreview.credentials import names
from promptreview.credentials.shortening import worth_reading
from promptreview.providers import KNOWN
from promptreview.providers.provider import KeyFormat

# A shorter value is taken for a placeholder.
SHORTEST = 12


def _key_pattern(key: KeyFormat) -> re.Pattern[str]:
    start = re.escape(key.prefix)
    # Not in the middle of a word, though an escaped line break may come before it.
    boundary = rf"(?:(?<![A-Za-z0-9+_-]{start})|(?<=\\[nrt]{start}))"
    return re.compile(rf"{start}{boundary}{key.rest}(?![\w+/-])", re.ASCII)


_PRIVATE_KEY = KeyFormat(
    "a private key",
    "-----BEGIN ",
    r"[A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=\\]{60,}(?:-----END[A-Z ]+-----)?",
)
_KEY_PATTERNS = {key: _key_pattern(key) for key in (*KNOWN.key_formats, _PRIVATE_KEY)}
_ANY_PREFIX = re.compile("|".join(re.escape(key.prefix) for key in _KEY_PATTERNS))
# Up to this length, one search for all prefixes is quicker than one for each.
_SHORT_TEXT = 1000
_SCHEME = re.compile(r"(?i)^(bearer|basic|token|key|api-key)\s+")
RANDOM = r"(?=[\w.+/%-]{0,200}\d)(?=[\w.+/%-]{0,200}[A-Za-z])[\w.+/%-]{20,}=*"
_PLACEHOLDER = re.compile(
    r"(?i)redact|scrub|sanitiz|censor|filtered|placeholder|example|dummy|x{5}|\*{3}|\.{3}|…"
    r"|<[^>]+>(?![a-z\d])|\bos\.(environ|getenv)"
    r"|\$\{|\{\{|^\[.*\]$|12345678|abcdefgh|(?<![a-z0-9])(test|fake|mock|your|invalid|hidden)(?![a-z])"
)
_WORDS_ONLY = re.compile(
    r"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,3}(?:[-_. ]|$)|\d{1,4}(?:[-_. ]|$))+"
)
_BETWEEN_WORDS = re.compile(r"[-_./:@, ]")
_BEFORE_CAPITAL = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{4})(?=[A-Z]\d?$)")
# A word, a number, a date, or a model's size or version such as 8x7b and gpt4o.
_WORD = re.compile(
    r"([A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,3}|\d{1,4}|20\d\d[01]\d[0-3]\d"
    r"|([a-z]{3,8}|\dx)?\d{1,3}[bkmoB]"
)
_STAND_IN = re.compile(
    r"(?i)(scrubbed|sanitized|censored|filtered|placeholder|dummy|key|token|secret|sk-.*)?"
    r"|.*(redacted|x{5}).*|\*+|<.*>|\$\{.*\}|\{\{.*\}\}|\[[a-z_ ]+\]"
    r"|(.*[-_ ])?(test|fake|mock|dummy|your|invalid|api)([-_ ].*)?(key|token|secret)([-_ ].*)?"
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_LOGIN = re.compile(r"(Bearer|Basic) \S+")
# Where a credential is kept, or what it is for: a path, a link, an ARN or a wallet.
_ADDRESS = re.compile(
    r"(~|\.{0,2})/([a-z.][a-z_.-]{2,}|Users)/.*|projects/.*|.*\.(json|pem|txt|ya?ml)|\w+://.*|arn:.*"
    r"|[A-Z]:\\.*|0x[0-9a-fA-F]{40}|\d{4}-\d\d-\d\dT.*"
)
# A variable, a hashed password, a pattern, a format or markup.
_TEMPLATE = re.compile(
    r"[$%@#:]\(?[A-Za-z_][A-Za-z_.]+\d?\)?[%s]?$|\$\(|\$\w+\$|[\^{<]|/\^|\*\*|.*\{\w*\}"
)
# A call or an attribute, such as load_key(2) or self.key_v2, but not Summer.Rain(2024).
_EXPRESSION = re.compile(
    r"""[!$&*]?(?=[a-z_]|[\w.]*_|[\w.]*\((?:[)"']|\w+=))"""
    r"(?:\w+(?>(?:\??\.|->|::)[A-Za-z_]\w*+)++(?![+/%@#$!-])|\w+(?=[(\[]))"
)
_MIXED = re.compile(r"(?=.*[A-Za-z])(?=.*(\d|[!#$%&*@^~]\w))[!-~¡-ſ]+")


def known_keys(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    if len(text) < _SHORT_TEXT and not _ANY_PREFIX.search(text):
        return
    for (first, end), (key, pattern) in product(worth_reading(text), _KEY_PATTERNS.items()):
        # Searching for one character, then for the prefix, is far faster than the pattern.
        may_occur = text.find(key.prefix[-1], first, end) >= 0
        start = text.find(key.prefix, first, end) if may_occur else -1
        for match in pattern.finditer(text, start, end) if start >= 0 else ():
            if key is _PRIVATE_KEY or not is_placeholder(match[0]):
                yield key.description, match


def is_placeholder(value: str) -> bool:
    if len(value) < SHORTEST or len(set(value)) < 8:
        return True
    if not value.isascii() and value.isalpha():
        return True  # Words, such as a form's label.
    words = re.sub(
        r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})",
        " ",
        re.sub(r"[$%()]", "", value).strip("_"),
    )
    return bool(_PLACEHOLDER.search(value) or _WORDS_ONLY.fullmatch(words))


def is_random(value: str) -> bool:
    """Does it look like a generated token? Asked where the name alone proves too little."""
    return re.fullmatch(RANDOM, value) is not None and not is_placeholder(value)


def is_credential(name: str, value: str) -> bool:
    """Under a name that tells something. A password may be short, and anything may have signs."""
    if is_random(value) and names.of_field(name) is names.Tells.SURELY:
        return True
    if is_placeholder(value) or is_choice(value) or is_code(value):
        return False
    is_unlike_words = names.is_password(name) or (len(value) >= 20 and looks_generated(value))
    return is_random(value) or (is_unlike_words and _MIXED.fullmatch(value) is not None)


def is_code(value: str) -> bool:
    """A token or a password may have a dot or a bracket too, but is not mostly words."""
    if expression := _EXPRESSION.match(value):
        in_words = "".join(re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{5,}|_", expression[0]))
        return len(in_words) > 0.6 * len(expression[0])
    return _TEMPLATE.match(value) is not None


def is_choice(value: str) -> bool:
    """Did a person name it, as `strict` or `claude-3-5-sonnet-20241022`?"""
    return _is_worded(value) or _ADDRESS.fullmatch(value) is not None


def is_stand_in(value: str) -> bool:
    """What a recorder or a test puts in a credential's place. `test` alone may be a choice."""
    return len(value) < 200 and _STAND_IN.fullmatch(value) is not None


def is_login(value: str) -> bool:
    """As in an Authorization header, whatever this one is called."""
    return _LOGIN.fullmatch(value) is not None


def may_be_a_credential(value: str) -> bool:
    """True of all that counts as a secret, starred out or not, and of shorter tokens too."""
    if without_scheme(value) != value or "***" in value:
        return True
    return not is_choice(value) and (not is_placeholder(value) or looks_generated(value))


def looks_generated(text: str) -> bool:
    return not all(
        _is_worded(_BEFORE_CAPITAL.sub(" ", run)) or (run.isdigit() and len(run) < SHORTEST)
        for run in _LONG_RUN.findall(text)
    )


def _is_worded(value: str) -> bool:
    return all(
        _WORD.fullmatch(piece) or (piece.isalpha() and not piece.isascii())
        for piece in _BETWEEN_WORDS.split(value)
    )


def without_scheme(value: str) -> str:
    return _SCHEME.sub("", value)


def is_placeholder_login(header: str) -> bool:
    if header.lower().startswith("basic "):
        with suppress(ValueError):
            login = base64.b64decode(header[6:]).decode()
            return login.endswith((":pass", ":password")) or bool(_PLACEHOLDER.search(login))
    return False
