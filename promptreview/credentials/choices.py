"""Under a name such as `key`, telling a credential from a choice: `?key=strict`."""

import re

from promptreview.credentials import looks
from promptreview.hashing import sha256

# What `with_tokens_hashed` writes.
HASHED = r"<sha256:[0-9a-f]{12}>"
_CREDENTIAL_HEADER = re.compile(
    r"(.*-)?(auth|authorization|cookie|secret|pass(wd|phrase)?|pwd|credentials?|jwt|[cx]srf.*)"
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
_TOKEN = re.compile(r"[\w+/.%~-]{16,}=*", re.ASCII)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_LOGIN = re.compile(r"(Bearer|Basic) \S+")


def always_holds_a_credential(header: str) -> bool:
    return looks.is_credential_name(header) or _CREDENTIAL_HEADER.fullmatch(header) is not None


def is_worded(value: str) -> bool:
    """Did a person name it, as `strict` or `claude-3-5-sonnet-20241022`?"""
    return all(
        _WORD.fullmatch(piece) or (piece.isalpha() and not piece.isascii())
        for piece in _BETWEEN_WORDS.split(value)
    )


def is_stand_in(value: str) -> bool:
    """What a recorder or a test puts in a credential's place. `test` alone may be a choice."""
    return len(value) < 200 and _STAND_IN.fullmatch(value) is not None


def is_login(value: str) -> bool:
    """As in an Authorization header, whatever this one is called."""
    return _LOGIN.fullmatch(value) is not None


def may_be_a_credential(value: str) -> bool:
    """True of all that counts as a secret, starred out or not, and of shorter tokens too."""
    is_secret = not looks.is_placeholder(value) and not is_worded(value)
    has_scheme = looks.without_scheme(value) != value
    return is_secret or has_scheme or "***" in value or _looks_generated(value)


def with_tokens_hashed(text: str) -> str:
    """For an unknown header. A token there may be a route or a credential: a hash suits both."""

    def hashed(token: re.Match[str]) -> str:
        text = token[0]
        return f"<sha256:{sha256(text.encode())[:12]}>" if _looks_generated(text) else text

    return _TOKEN.sub(hashed, text)


def _looks_generated(text: str) -> bool:
    return not all(
        is_worded(_BEFORE_CAPITAL.sub(" ", run)) or (run.isdigit() and len(run) < looks.SHORTEST)
        for run in _LONG_RUN.findall(text)
    )
