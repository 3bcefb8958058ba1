"""What a credential, its name and a placeholder look like."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product

from promptreview.credentials.shortening import worth_reading
from promptreview.providers import KNOWN
from promptreview.providers.provider import KeyFormat

# A shorter value is taken for a placeholder.
SHORTEST = 12
# In a link's query these hold a credential, though their names alone do not say so.
LINK_PARAMETERS = {"key", "token", "x-amz-signature", "x-goog-signature"}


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
# Not forgotPassword or resetPassword, which tend to be labels and links.
_CREDENTIAL_NAME = re.compile(
    r"(?i)(proxy-)?authorization|(.*([-_]|(?-i:[a-z](?=[A-Z])(?!Password))))?"
    r"(api[-_]?key|subscription-key|password"
    r"|(access|auth|bearer|refresh|id|session|security|private|api)[-_]?token"
    r"|(client|api)[-_]?secret|secret[-_]?(access[-_]?)?key)"
)
# As environment variables are named: HF_TOKEN, but not NEXT_PAGE_TOKEN.
_SECRET_VARIABLE = re.compile(
    r"(?<![A-Z\d_])(?![A-Z\d_]*(PAGE|NEXT|CONTINUATION))[A-Z][A-Z\d_]*_(TOKEN|SECRET)\Z"
)
_CREDENTIAL_HEADER = re.compile(
    r"(?!.*(idempotency|websocket|page|cache))(.*-)?(auth|authorization|token|key|secret)"
)
_SCHEME = re.compile(r"(?i)^(bearer|basic|token|key|api-key)\s+")
RANDOM = r"(?=[\w.+/%-]{0,200}\d)(?=[\w.+/%-]{0,200}[A-Za-z])[\w.+/%-]{20,}=*"
# Keys that describe a credential and do not hold it, as in {"api_key": {"name": …}}.
_ABOUT = re.compile(
    r"(?i).*(id|name|type|description|title|ref|ur[il]|path|file|arn|env|hash|sha\d*|digest"
    r"|fingerprint|prefix|hint|pattern|format|examples?|enum|required|version|model|_at|_by)"
)
_PLACEHOLDER = re.compile(
    r"(?i)redact|scrub|sanitiz|censor|filtered|placeholder|example|dummy|x{5}|\*{3}|\.{3}|…"
    r"|<[^>]+>|\bos\.(environ|getenv)"
    r"|\$\{|\{\{|^\[.*\]$|12345678|abcdefgh|(?<![a-z0-9])(test|fake|mock|your|invalid|hidden)(?![a-z])"
)
_WORDS_ONLY = re.compile(
    r"(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,3}(?:[-_. ]|$)|\d{1,4}(?:[-_. ]|$))+"
)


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


@lru_cache(maxsize=4096)
def is_credential_name(name: str) -> bool:
    return len(name) < 100 and _CREDENTIAL_NAME.fullmatch(name) is not None


def may_name_a_credential(name: str) -> bool:
    """Names such as `token`, which count only if their value looks random too."""
    return name in ("token", "secret") or is_secret_variable(name)


def is_secret_variable(name: str) -> bool:
    """Does the text end in a name such as HF_TOKEN?"""
    return name.endswith(("TOKEN", "SECRET")) and bool(_SECRET_VARIABLE.search(name[-100:]))


def is_credential_header(name: str) -> bool:
    return is_credential_name(name) or _CREDENTIAL_HEADER.fullmatch(name) is not None


def may_hold_the_value(key: str) -> bool:
    """In {"api_key": {KEY: …}}, may KEY hold the credential? `equalTo` may, and `name` may not."""
    return _ABOUT.fullmatch(key) is None


def without_scheme(value: str) -> str:
    return _SCHEME.sub("", value)


def is_placeholder_login(header: str) -> bool:
    if header.lower().startswith("basic "):
        with suppress(ValueError):
            login = base64.b64decode(header[6:]).decode()
            return login.endswith((":pass", ":password")) or bool(_PLACEHOLDER.search(login))
    return False
